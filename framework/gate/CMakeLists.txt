add_library(kerf_gate STATIC acceptance.cpp judging.cpp nightly_gate.cpp paired_gate.cpp run_pair.cpp
                             run_reference.cpp series.cpp series_history.cpp)
target_link_libraries(kerf_gate PUBLIC kerf_core kerf_analysis kerf_store)
