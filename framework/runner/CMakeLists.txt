add_library(kerf_runner STATIC discovery.cpp drivers.cpp machine_lock.cpp machine_noise.cpp pairs.cpp
                               plan.cpp provenance.cpp rounds.cpp sources.cpp station.cpp turn.cpp
                               worker.cpp)
target_link_libraries(kerf_runner PUBLIC kerf_core kerf_system kerf_wire)
set_source_files_properties(provenance.cpp PROPERTIES COMPILE_DEFINITIONS
                            KERF_VERSION="${PROJECT_VERSION}")
