add_custom_target(kerf_built_in_plugins)

foreach(family atomic compute fft launch memory reduce)
  file(GLOB sources CONFIGURE_DEPENDS ${family}/*.cpp)
  kerf_add_plugin(kerf_plugin_${family} NAME ${family} FOLDER ${KERF_PLUGIN_DIR} SOURCES ${sources}
                  KERNELS ${PROJECT_SOURCE_DIR}/kernels/${family}.cl)
  target_include_directories(kerf_plugin_${family} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  add_dependencies(kerf_built_in_plugins kerf_plugin_${family})
endforeach()
