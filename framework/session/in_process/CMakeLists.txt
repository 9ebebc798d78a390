kerf_add_library(in_process PUBLIC kerf_gate kerf_measure kerf_runner PRIVATE kerf_gbench kerf_session kerf_suite_parse)
kerf_optimise(-Og kerf_in_process)
