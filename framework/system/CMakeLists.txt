file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kerf_system STATIC ${sources})
target_link_libraries(kerf_system PUBLIC kerf_core PRIVATE ${CMAKE_DL_LIBS})
