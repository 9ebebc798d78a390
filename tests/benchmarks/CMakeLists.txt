# What the scripts run, beside kerf.

kerf_add_plugin(kerf_benchmark_instruments NAME instruments FOLDER ${KERF_TEST_DIR}/plugins
                SOURCES instruments.cpp KERNELS agreement.cu)
target_link_libraries(kerf_benchmark_instruments PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})

add_executable(kerf_plain_benchmark plain_benchmark.cpp)
target_link_libraries(kerf_plain_benchmark PRIVATE benchmark::benchmark OpenCL::OpenCL)
set_target_properties(kerf_plain_benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${KERF_TEST_DIR})
set(kernels atomic.cl compute.cl fft.cl launch.cl)
list(TRANSFORM kernels PREPEND ${PROJECT_SOURCE_DIR}/kernels/)
kerf_embed(kerf_plain_benchmark ${kernels})

add_executable(kerf_replay_search replay_search.cpp)
target_link_libraries(kerf_replay_search PRIVATE kerf_search nlohmann_json::nlohmann_json)
set_target_properties(kerf_replay_search PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${KERF_TEST_DIR})
