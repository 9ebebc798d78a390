add_library(kerf_analysis STATIC
  baseline.cpp
  climate.cpp
  distributions.cpp
  estimate.cpp
  geometric_means.cpp
  launches.cpp
  levels.cpp
  margins.cpp
  nightly.cpp
  noise_bands.cpp
  paired.cpp
  profile.cpp
  references.cpp
  segments.cpp
  steps.cpp
  two_runs.cpp)
target_link_libraries(kerf_analysis PUBLIC kerf_core PRIVATE Boost::headers)
