file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kerf_core STATIC ${sources})
target_include_directories(kerf_core PUBLIC ${PROJECT_SOURCE_DIR}/framework)
target_link_libraries(kerf_core PUBLIC fmt::fmt)
