kerf_add_library(shaders PUBLIC kerf_compile PRIVATE nlohmann_json::nlohmann_json)
