kerf_add_library(sources PUBLIC kerf_runner PRIVATE kerf_gbench kerf_suite_parse PkgConfig::elf)
