add_library(kerf_report STATIC comparisons_text.cpp history_text.cpp json.cpp listings_text.cpp
                               progress.cpp results_text.cpp table.cpp)
target_link_libraries(kerf_report PUBLIC kerf_core PRIVATE nlohmann_json::nlohmann_json)
