kerf_add_library(history PUBLIC kerf_analysis kerf_store)
