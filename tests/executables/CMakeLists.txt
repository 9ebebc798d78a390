foreach(name ordinary misleading)
  add_executable(kerf_test_${name} ${name}.cpp)
  target_link_libraries(kerf_test_${name} PRIVATE benchmark::benchmark)
  set_target_properties(kerf_test_${name} PROPERTIES OUTPUT_NAME ${name}
                        RUNTIME_OUTPUT_DIRECTORY ${KERF_TEST_DIR}/executables)
  add_dependencies(kerf_cli_tests kerf_test_${name})
endforeach()

foreach(source opencl_program.c launcher.cpp)
  cmake_path(GET source STEM name)
  add_executable(kerf_test_${name} ${source})
  target_link_libraries(kerf_test_${name} PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
  target_include_directories(kerf_test_${name} SYSTEM PRIVATE ${KERF_CLHPP_INCLUDE_DIR})
  set_target_properties(kerf_test_${name} PROPERTIES OUTPUT_NAME ${name}
                        RUNTIME_OUTPUT_DIRECTORY ${KERF_TEST_DIR}/executables)
  add_dependencies(kerf_cli_tests kerf_test_${name})
endforeach()
if(KERF_SANITIZE)
  # ASan finds C++'s runtime only as a program starts, and kerf's layer throws inside this one.
  set_target_properties(kerf_test_opencl_program PROPERTIES LINKER_LANGUAGE CXX)
endif()

if(KERF_VULKAN)
  add_executable(kerf_test_dispatcher dispatcher.cpp)
  target_link_libraries(kerf_test_dispatcher PRIVATE Vulkan::Vulkan)
  set_target_properties(kerf_test_dispatcher PROPERTIES OUTPUT_NAME dispatcher
                        RUNTIME_OUTPUT_DIRECTORY ${KERF_TEST_DIR}/executables)
  add_dependencies(kerf_cli_tests kerf_test_dispatcher)
endif()
