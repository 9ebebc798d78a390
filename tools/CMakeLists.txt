add_executable(kerf-worker kerf-worker/main.cpp)
target_link_libraries(kerf-worker PRIVATE kerf_worker)

file(GLOB kerf_sources CONFIGURE_DEPENDS kerf/*.cpp)
add_executable(kerf ${kerf_sources})
target_link_libraries(kerf PRIVATE kerf_session CLI11::CLI11)
add_dependencies(kerf kerf-worker kerf_built_in_plugins)

kerf_use_standard_headers(kerf kerf-worker)
set_target_properties(kerf kerf-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${KERF_BIN_DIR})
kerf_optimise_lightly(kerf)
