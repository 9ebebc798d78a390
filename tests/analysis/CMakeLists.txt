kerf_add_test(analysis
  SOURCES two_runs_test.cpp
  LIBRARIES kerf_analysis)
