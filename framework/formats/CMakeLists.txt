file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kerf_formats STATIC ${sources})
target_link_libraries(kerf_formats PUBLIC kerf_core
                                   PRIVATE kerf_system nlohmann_json::nlohmann_json yaml-cpp::yaml-cpp)
