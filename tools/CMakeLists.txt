add_executable(kerf-worker kerf-worker/main.cpp)
target_link_libraries(kerf-worker PRIVATE kerf_worker)

# The layers of OpenCL and Vulkan and the library for CUDA's driver, which kerf has a program load.
# They show it no symbols but their own.
set(tracers capture inject)
if(KERF_VULKAN)
  list(APPEND tracers vulkan)
endif()
foreach(name IN LISTS tracers)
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

if(KERF_VULKAN)
  target_link_libraries(kerf-vulkan PRIVATE Boost::headers Vulkan::Headers)
  configure_file(kerf-vulkan/vulkan.json ${PROJECT_BINARY_DIR}/lib/kerf/layers/vulkan.json COPYONLY)

  file(GLOB sources CONFIGURE_DEPENDS kerf-shader/*.cpp)
  add_executable(kerf-shader ${sources})
  target_link_libraries(kerf-shader PRIVATE kerf_system nlohmann_json::nlohmann_json glslang::glslang
                        glslang::SPIRV glslang::glslang-default-resource-limits SPIRV-Tools-opt
                        spirv-cross-core)
  # glslang is built without the type information that this check reads.
  target_compile_options(kerf-shader PRIVATE $<$<BOOL:${KERF_SANITIZE}>:-fno-sanitize=vptr>)
  set_target_properties(kerf-shader PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${KERF_BIN_DIR})
  kerf_optimise(-Og kerf-shader)
  kerf_optimise(-O1 kerf-vulkan)
  add_dependencies(kerf kerf-shader kerf-vulkan)
endif()
