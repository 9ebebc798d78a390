add_library(kerf_test_support STATIC sandbox.cpp)
target_include_directories(kerf_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(kerf_test_support PUBLIC KERF_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(kerf_test_support PRIVATE -O0)
target_link_libraries(kerf_test_support PUBLIC kerf_runner GTest::gmock nlohmann_json::nlohmann_json
                                        PRIVATE SQLiteCpp)
add_dependencies(kerf_test_support kerf kerf_test_plugins)
