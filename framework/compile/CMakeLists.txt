file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kerf_compile STATIC ${sources})
target_link_libraries(kerf_compile PUBLIC kerf_core kerf_system PRIVATE ${CMAKE_DL_LIBS})
