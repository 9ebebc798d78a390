kerf_add_library(runner PUBLIC kerf_wire)
