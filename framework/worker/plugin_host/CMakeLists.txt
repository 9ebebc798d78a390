kerf_add_library(plugin_host PUBLIC kerf_measure kerf_suite_run PRIVATE kerf_compile ${CMAKE_DL_LIBS})
