add_library(kerf_host STATIC buffers.cpp family.cpp kernels.cpp plugin.cpp registry.cpp
                             source_hash.cpp state.cpp)
target_link_libraries(kerf_host PUBLIC kerf_core kerf_measure kerf::sdk
                                PRIVATE kerf_system ${CMAKE_DL_LIBS})
