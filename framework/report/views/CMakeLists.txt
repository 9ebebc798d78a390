kerf_add_library(views PUBLIC kerf_gate)
