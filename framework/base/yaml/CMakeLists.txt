kerf_add_library(yaml PUBLIC kerf_core PRIVATE kerf_system yaml-cpp::yaml-cpp)
