kerf_add_library(capture_record PUBLIC kerf_core kerf_system PRIVATE nlohmann_json::nlohmann_json)
kerf_optimise(-Og kerf_capture_record)
