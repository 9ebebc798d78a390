kerf_add_library(wire PUBLIC kerf_system PRIVATE nlohmann_json::nlohmann_json)
