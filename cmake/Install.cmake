# What `cmake --install` lays out. The folders are fixed, not GNUInstallDirs', as every part finds
# the others relative to itself: so the tree can be moved.

# Libraries from outside the system's folders must be found after installing too.
set_target_properties(kerf kerf-capture kerf-inject kerf-worker
                      PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS kerf kerf_sdk EXPORT kerf_targets RUNTIME DESTINATION bin)
install(TARGETS kerf-worker RUNTIME DESTINATION bin)
install(TARGETS kerf-capture kerf-inject LIBRARY DESTINATION lib/kerf)
if(KERF_VULKAN)
  set_target_properties(kerf-shader kerf-vulkan PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS kerf-shader kerf-vulkan RUNTIME DESTINATION bin LIBRARY DESTINATION lib/kerf)
  install(FILES tools/kerf-vulkan/vulkan.json DESTINATION lib/kerf/layers)
endif()
get_target_property(plugins kerf_built_in_plugins MANUALLY_ADDED_DEPENDENCIES)
install(TARGETS ${plugins} LIBRARY DESTINATION lib/kerf/plugins)
install(DIRECTORY framework/sdk/include/ DESTINATION include)

# The build folder holds the CMake package too, so that a plugin builds against a kerf that is not
# installed.
include(CMakePackageConfigHelpers)
set(package lib/cmake/kerf)
write_basic_package_version_file(${package}/kerfConfigVersion.cmake COMPATIBILITY SameMajorVersion
                                 ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/${package}/kerfConfigVersion.cmake DESTINATION ${package})
foreach(file kerfConfig.cmake AddPlugin.cmake Embed.cmake)
  configure_file(cmake/${file} ${package}/${file} COPYONLY)
  install(FILES cmake/${file} DESTINATION ${package})
endforeach()
export(EXPORT kerf_targets NAMESPACE kerf:: FILE ${PROJECT_BINARY_DIR}/${package}/kerfTargets.cmake)
install(EXPORT kerf_targets NAMESPACE kerf:: FILE kerfTargets.cmake DESTINATION ${package})

configure_file(cmake/kerf.pc.in kerf.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/kerf.pc DESTINATION lib/pkgconfig)

# The pages link to each other and to these by their paths in the checkout.
install(FILES README.md LICENSE results_schema.sql DESTINATION share/doc/kerf)
install(DIRECTORY docs examples DESTINATION share/doc/kerf USE_SOURCE_PERMISSIONS
        PATTERN CMakeLists.txt EXCLUDE)
install(FILES LICENSE DESTINATION share/doc/kerf RENAME copyright)  # Debian's name for it
install(DIRECTORY schemas DESTINATION share/kerf OPTIONAL)

# kerf_install_generated(KIND FILE FOLDER...) installs what `kerf --generate KIND` prints.
function(kerf_install_generated kind name)
  set(file ${PROJECT_BINARY_DIR}/generated/${name})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated)
  add_custom_command(OUTPUT ${file} COMMAND kerf --generate ${kind} > ${file} DEPENDS kerf VERBATIM)
  add_custom_target(kerf_generated_${kind} ALL DEPENDS ${file})
  foreach(folder IN LISTS ARGN)
    install(FILES ${file} DESTINATION share/${folder})
  endforeach()
endfunction()

if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  kerf_install_generated(man kerf.1 man/man1)
  kerf_install_generated(bash kerf bash-completion/completions)
  kerf_install_generated(fish kerf.fish fish/vendor_completions.d)
  # Under /usr, Debian's zsh looks only in the second.
  kerf_install_generated(zsh _kerf zsh/site-functions zsh/vendor-completions)
endif()
