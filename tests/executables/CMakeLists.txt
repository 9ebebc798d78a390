foreach(name ordinary misleading)
  add_executable(kerf_test_${name} ${name}.cpp)
  target_link_libraries(kerf_test_${name} PRIVATE benchmark::benchmark)
  set_target_properties(kerf_test_${name} PROPERTIES OUTPUT_NAME ${name}
                        RUNTIME_OUTPUT_DIRECTORY ${KERF_TEST_DIR}/executables)
  add_dependencies(kerf_cli_tests kerf_test_${name})
endforeach()

add_executable(kerf_test_opencl_program opencl_program.c)
target_link_libraries(kerf_test_opencl_program PRIVATE OpenCL::OpenCL)
set_target_properties(kerf_test_opencl_program PROPERTIES OUTPUT_NAME opencl_program
                      RUNTIME_OUTPUT_DIRECTORY ${KERF_TEST_DIR}/executables)
add_dependencies(kerf_cli_tests kerf_test_opencl_program)
