kerf_add_test_plugin(transformations transformations_plugin.cpp)

kerf_add_test(transform SOURCES device_test.cpp model_test.cpp LIBRARIES kerf::sdk kerf_test_support)
