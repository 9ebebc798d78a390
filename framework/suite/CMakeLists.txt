file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kerf_suite STATIC ${sources})
target_link_libraries(kerf_suite PUBLIC kerf_core kerf_formats kerf_system kerf::sdk
                                 PRIVATE kerf_compile)
