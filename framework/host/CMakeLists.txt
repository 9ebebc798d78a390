file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kerf_host STATIC ${sources})
target_link_libraries(kerf_host PUBLIC kerf_core kerf_measure kerf_system kerf::sdk
                                PRIVATE kerf_compile kerf_suite ${CMAKE_DL_LIBS})
