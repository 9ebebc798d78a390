kerf_add_library(tally PUBLIC kerf_core kerf_system)
