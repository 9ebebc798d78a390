kerf_add_library(analysis PUBLIC kerf_core PRIVATE Boost::headers)
