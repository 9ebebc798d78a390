kerf_add_library(sources PUBLIC kerf_runner kerf_tally PRIVATE kerf_gbench kerf_suite_parse PkgConfig::elf)
