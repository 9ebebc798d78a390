add_library(kerf_sdk INTERFACE)
add_library(kerf::sdk ALIAS kerf_sdk)
set_target_properties(kerf_sdk PROPERTIES EXPORT_NAME sdk)
target_include_directories(kerf_sdk INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                              $<INSTALL_INTERFACE:include>)
target_compile_features(kerf_sdk INTERFACE cxx_std_20)
if(NOT PROJECT_IS_TOP_LEVEL)
  # As with the installed package, the other project's warnings do not apply to these headers.
  set_target_properties(kerf_sdk PROPERTIES SYSTEM ON)
endif()
