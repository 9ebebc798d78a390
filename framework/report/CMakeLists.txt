file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kerf_report STATIC ${sources})
target_link_libraries(kerf_report PUBLIC kerf_core PRIVATE nlohmann_json::nlohmann_json)
