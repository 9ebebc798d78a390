# The docs quote these files, and the tests run them.
add_custom_target(kerf_examples)

function(kerf_add_example name)
  kerf_add_plugin(kerf_example_${name} NAME ${name} FOLDER ${PROJECT_BINARY_DIR}/tests/examples
                  SOURCES ${ARGN})
  target_compile_options(kerf_example_${name} PRIVATE -O0)
  add_dependencies(kerf_examples kerf_example_${name})
endfunction()

foreach(name blur counter image saxpy sweep transform types)
  kerf_add_example(${name} ${name}.cpp)
endforeach()

kerf_add_example(own_opencl native/own_opencl.cpp)
target_link_libraries(kerf_example_own_opencl PRIVATE OpenCL::OpenCL)

find_library(KERF_CLBLAST_LIBRARY clblast)
if(KERF_CLBLAST_LIBRARY)
  kerf_add_example(clblast native/clblast.cpp)
  target_link_libraries(kerf_example_clblast PRIVATE ${KERF_CLBLAST_LIBRARY})
endif()

if(KERF_HAS_NVCC)
  kerf_add_example(nvcc_kernel)
  kerf_add_cuda_source(kerf_example_nvcc_kernel native/nvcc_kernel.cu -std=c++20)
endif()
