kerf_add_library(suite_parse PUBLIC kerf_shaders kerf_yaml kerf::sdk PRIVATE yaml-cpp::yaml-cpp)
