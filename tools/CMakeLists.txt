add_executable(kerf-worker kerf-worker/main.cpp)
target_link_libraries(kerf-worker PRIVATE kerf_worker)

# The OpenCL layer that `kerf capture` has a program load. It shows the program no symbol but its own.
file(GLOB layer_sources CONFIGURE_DEPENDS kerf-capture/*.cpp)
add_library(kerf-capture MODULE ${layer_sources})
target_link_libraries(kerf-capture PRIVATE kerf_capture_record kerf_compile)
target_include_directories(kerf-capture SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_options(kerf-capture PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,nodelete)
set_target_properties(kerf-capture PROPERTIES PREFIX "" OUTPUT_NAME capture CXX_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/kerf)

file(GLOB kerf_sources CONFIGURE_DEPENDS kerf/*.cpp)
add_executable(kerf ${kerf_sources})
target_link_libraries(kerf PRIVATE kerf_session CLI11::CLI11)
add_dependencies(kerf kerf-capture kerf-worker kerf_built_in_plugins)

kerf_use_standard_headers(kerf kerf-worker)
set_target_properties(kerf kerf-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${KERF_BIN_DIR})
kerf_optimise(-Og kerf kerf-capture)
