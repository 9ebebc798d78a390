add_custom_target(kerf_built_in_plugins)

foreach(family atomic compute fft launch memory reduce transform)
  file(GLOB sources CONFIGURE_DEPENDS ${family}/*.cpp)
  file(GLOB kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/${family}*.cl
       ${PROJECT_SOURCE_DIR}/kernels/${family}*.comp)
  kerf_add_plugin(kerf_plugin_${family} NAME ${family} FOLDER ${KERF_PLUGIN_DIR} SOURCES ${sources}
                  KERNELS ${kernels})
  target_include_directories(kerf_plugin_${family} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  add_dependencies(kerf_built_in_plugins kerf_plugin_${family})
endforeach()
target_sources(kerf_plugin_transform PRIVATE fft/reference.cpp)

option(KERF_BUILD_PEERS "Even without the tests, build plugins that time cuFFT, CUB and VkFFT" OFF)
if(KERF_BUILD_PEERS OR (KERF_BUILD_TESTS AND NOT KERF_SANITIZE))
  add_subdirectory(peers)
endif()
