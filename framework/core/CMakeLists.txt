add_library(kerf_core STATIC case.cpp device.cpp order_statistics.cpp policy.cpp quantity.cpp
                             result.cpp selection.cpp text.cpp)
target_include_directories(kerf_core PUBLIC ${PROJECT_SOURCE_DIR}/framework)
target_link_libraries(kerf_core PUBLIC fmt::fmt)
