# kerf needs no CUDA toolkit. Where there is one, it builds an example and some peers.

find_package(CUDAToolkit 12 QUIET)
if(TARGET CUDA::cudart_static AND CUDAToolkit_NVCC_EXECUTABLE)
  set(KERF_HAS_NVCC ON)
endif()

# kerf_add_cuda_source(TARGET FILE FLAG...) calls nvcc directly: enabling CUDA as a language is slow,
# and nvcc refuses the project's warnings.
function(kerf_add_cuda_source target file)
  get_filename_component(input ${file} ABSOLUTE)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${target}.cu.o)
  add_custom_command(
    OUTPUT ${object}
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} ${ARGN} -Xcompiler=-fPIC,-fvisibility=hidden
            -I${PROJECT_SOURCE_DIR}/framework/sdk/include -MD -MF ${object}.d -c ${input} -o ${object}
    DEPENDS ${input}
    DEPFILE ${object}.d
    VERBATIM)
  target_sources(${target} PRIVATE ${object})
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(${target} PRIVATE CUDA::cudart_static)
endfunction()
