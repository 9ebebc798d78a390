add_library(kerf_system STATIC descriptor.cpp environment.cpp files.cpp interrupt.cpp process.cpp)
target_link_libraries(kerf_system PUBLIC kerf_core)
