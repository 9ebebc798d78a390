kerf_add_library(explain PUBLIC kerf_gate kerf_builds kerf_compile PRIVATE kerf_git)
kerf_optimise(-Og kerf_explain)
