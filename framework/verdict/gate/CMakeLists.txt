kerf_add_library(gate PUBLIC kerf_history)
