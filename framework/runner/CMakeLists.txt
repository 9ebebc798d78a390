file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kerf_runner STATIC ${sources})
target_link_libraries(kerf_runner PUBLIC kerf_core kerf_system kerf_wire
                                  PRIVATE kerf_formats Threads::Threads)
set_source_files_properties(provenance.cpp PROPERTIES COMPILE_DEFINITIONS
                            KERF_VERSION="${PROJECT_VERSION}")
