kerf_add_library(capture_suite PUBLIC kerf_capture_record kerf_suite_parse kerf_yaml)
kerf_optimise(-Og kerf_capture_suite)
kerf_embed(kerf_capture_suite reproduce.c)
