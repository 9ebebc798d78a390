add_library(kerf_formats STATIC google_benchmark.cpp policy_file.cpp text_file.cpp)
target_link_libraries(kerf_formats PUBLIC kerf_core
                                   PRIVATE kerf_system nlohmann_json::nlohmann_json yaml-cpp::yaml-cpp)
