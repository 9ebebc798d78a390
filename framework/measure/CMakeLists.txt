file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kerf_measure STATIC ${sources})
target_link_libraries(kerf_measure PUBLIC kerf_core kerf_device PRIVATE benchmark::benchmark)
kerf_embed(kerf_measure cache_flush.cl timer_probe.cl)
