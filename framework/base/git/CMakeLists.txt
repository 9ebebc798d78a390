kerf_add_library(git PUBLIC kerf_system)
