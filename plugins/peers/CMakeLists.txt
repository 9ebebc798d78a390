# Other people's libraries, timed beside the tuned kernels. One plugin for each, so that each loads
# without the others' libraries.

add_custom_target(kerf_peers)

function(kerf_add_peer name)
  kerf_add_plugin(kerf_peer_${name} NAME ${name} FOLDER ${PROJECT_BINARY_DIR}/lib/kerf/peers
                  SOURCES ${name}.cpp)
  target_include_directories(kerf_peer_${name} PRIVATE ..)
  target_link_libraries(kerf_peer_${name} PRIVATE ${ARGN})
  add_dependencies(kerf_peers kerf_peer_${name})
endfunction()

add_library(kerf_peer_batch STATIC EXCLUDE_FROM_ALL ../fft/batch.cpp ../fft/reference.cpp)
target_include_directories(kerf_peer_batch PRIVATE ..)
target_link_libraries(kerf_peer_batch PRIVATE kerf::sdk)
set_target_properties(kerf_peer_batch PROPERTIES POSITION_INDEPENDENT_CODE ON
                      CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
kerf_embed(kerf_peer_batch ${PROJECT_SOURCE_DIR}/kernels/fft_batch.cl
           ${PROJECT_SOURCE_DIR}/kernels/fft_batch.comp)

kerf_add_peer(device_copy)

find_path(KERF_VKFFT_INCLUDE_DIR vkFFT.h)
if(KERF_VKFFT_INCLUDE_DIR)
  kerf_add_peer(vkfft kerf_peer_batch OpenCL::OpenCL)
  target_include_directories(kerf_peer_vkfft SYSTEM PRIVATE ${KERF_VKFFT_INCLUDE_DIR})
  # Most of its 32,000 lines write kernels, which is not timed.
  target_compile_options(kerf_peer_vkfft PRIVATE -O0)
endif()

if(TARGET CUDA::cufft)
  kerf_add_peer(cufft kerf_peer_batch CUDA::cufft)
endif()
if(KERF_HAS_NVCC)
  set(KERF_CUB_ARCHITECTURE compute_75 CACHE STRING "nvcc's -arch for CUB, such as native")
  kerf_add_peer(cub_sum)
  kerf_add_cuda_source(kerf_peer_cub_sum cub_call.cu -std=c++17 -O1 -arch=${KERF_CUB_ARCHITECTURE})
endif()
