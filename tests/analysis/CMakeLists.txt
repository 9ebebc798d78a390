kerf_add_test(analysis
  SOURCES
    baseline_test.cpp
    bisection_test.cpp
    nightly_calibration_test.cpp
    nightly_test.cpp
    paired_test.cpp
    segments_test.cpp
    steps_test.cpp
    suspects_test.cpp
    two_runs_test.cpp
  LIBRARIES kerf_analysis)
