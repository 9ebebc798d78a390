add_library(kerf_measure STATIC launch.cpp stamps.cpp timed_loop.cpp timer_check.cpp)
target_link_libraries(kerf_measure PUBLIC kerf_core kerf_device PRIVATE benchmark::benchmark)
kerf_embed(kerf_measure ${PROJECT_SOURCE_DIR}/kernels/timer_probe.cl)
