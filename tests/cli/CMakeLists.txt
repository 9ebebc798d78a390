kerf_add_test(cli
  SOURCES ab_test.cpp drivers_test.cpp durability_test.cpp faults_test.cpp measuring_test.cpp
          nightly_test.cpp plugins_test.cpp usage_test.cpp
  LIBRARIES kerf_test_support)
target_compile_definitions(kerf_cli_tests PRIVATE KERF_COMPILER="${CMAKE_CXX_COMPILER}")
add_dependencies(kerf_cli_tests kerf_examples)
