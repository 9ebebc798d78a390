file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kerf_measure STATIC ${sources})
target_link_libraries(kerf_measure PUBLIC kerf_core kerf_device PRIVATE benchmark::benchmark)
kerf_embed(kerf_measure cache_flush.cl timer_probe.cl)
# Joined with its callers, clang-tidy would not heed the NOLINT in it.
set_source_files_properties(timed_loop.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
