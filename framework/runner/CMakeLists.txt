kerf_add_library(runner PUBLIC kerf_compile kerf_wire)
