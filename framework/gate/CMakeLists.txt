file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kerf_gate STATIC ${sources})
target_link_libraries(kerf_gate PUBLIC kerf_core kerf_analysis kerf_store)
