add_executable(kerf-worker kerf-worker/main.cpp kerf-worker/server.cpp)
target_link_libraries(kerf-worker PRIVATE kerf_host kerf_wire)

file(GLOB kerf_sources CONFIGURE_DEPENDS kerf/*.cpp)
add_executable(kerf ${kerf_sources})
target_link_libraries(kerf PRIVATE kerf_formats kerf_gate kerf_report kerf_runner kerf_store kerf_suite kerf_compile CLI11::CLI11)
add_dependencies(kerf kerf-worker kerf_built_in_plugins)

set_target_properties(kerf kerf-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${KERF_BIN_DIR})

# What `kerf new` writes.
kerf_embed(kerf kerf/template/CMakeLists.txt kerf/template/kernel.cl kerf/template/plugin.cpp)
