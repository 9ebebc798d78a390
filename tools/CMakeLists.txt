add_executable(kerf-worker kerf-worker/main.cpp)
target_link_libraries(kerf-worker PRIVATE kerf_worker)

# The OpenCL layer and the library for CUDA's driver, which kerf has a program load. They show it no
# symbols but their own.
foreach(name capture inject)
  file(GLOB sources CONFIGURE_DEPENDS kerf-${name}/*.cpp)
  add_library(kerf-${name} MODULE ${sources})
  target_link_libraries(kerf-${name} PRIVATE kerf_tally kerf_compile)
  target_link_options(kerf-${name} PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,nodelete)
  set_target_properties(kerf-${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name} CXX_VISIBILITY_PRESET hidden
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/kerf)
endforeach()
target_link_libraries(kerf-capture PRIVATE kerf_capture_record)
target_include_directories(kerf-capture SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(kerf-inject PRIVATE kerf_device)

file(GLOB kerf_sources CONFIGURE_DEPENDS kerf/*.cpp)
add_executable(kerf ${kerf_sources})
target_link_libraries(kerf PRIVATE kerf_session CLI11::CLI11)
add_dependencies(kerf kerf-capture kerf-inject kerf-worker kerf_built_in_plugins)

kerf_use_standard_headers(kerf kerf-worker)
set_target_properties(kerf kerf-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${KERF_BIN_DIR})
kerf_optimise(-Og kerf)
kerf_optimise(-O1 kerf-capture kerf-inject)
