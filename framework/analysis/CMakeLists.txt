add_library(kerf_analysis STATIC
  distributions.cpp
  estimate.cpp
  launches.cpp
  two_runs.cpp)
target_link_libraries(kerf_analysis PUBLIC kerf_core PRIVATE Boost::headers)
