kerf_add_library(search PUBLIC kerf_core PRIVATE Eigen3::Eigen)

# Unoptimised, Eigen is so slow that a debug build could not search.
target_compile_options(kerf_search PRIVATE -O2)
set_target_properties(kerf_search PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
