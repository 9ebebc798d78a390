kerf_add_library(gbench PUBLIC kerf_core PRIVATE kerf_system nlohmann_json::nlohmann_json)
