add_library(kerf_wire STATIC frames.cpp messages.cpp phase_page.cpp)
target_link_libraries(kerf_wire PUBLIC kerf_core kerf_system PRIVATE nlohmann_json::nlohmann_json)
