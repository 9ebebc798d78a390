add_executable(kerf_test_ordinary ordinary.cpp)
target_link_libraries(kerf_test_ordinary PRIVATE benchmark::benchmark)
set_target_properties(kerf_test_ordinary PROPERTIES OUTPUT_NAME ordinary
                      RUNTIME_OUTPUT_DIRECTORY ${KERF_TEST_DIR}/executables)
add_dependencies(kerf_cli_tests kerf_test_ordinary)
