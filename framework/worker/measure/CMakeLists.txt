kerf_add_library(measure PUBLIC kerf_device kerf_suite_parse PRIVATE benchmark::benchmark)
kerf_embed(kerf_measure cache_flush.cl control.cl peaks.cl timer_probe.cl
           cache_flush.comp control.comp peaks.comp timer_probe.comp)
# Joined with its callers, clang-tidy would not heed the NOLINT in it.
set_source_files_properties(timed_loop.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
