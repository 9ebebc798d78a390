# kerf_add_library(NAME ARGUMENTS...) makes kerf_NAME of the sources in the present folder, and in
# those below it that have no CMakeLists.txt. The arguments are those of target_link_libraries.
function(kerf_add_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  file(GLOB_RECURSE others */CMakeLists.txt)
  foreach(other IN LISTS others)
    cmake_path(GET other PARENT_PATH folder)
    file(GLOB_RECURSE theirs ${folder}/*.cpp)
    if(NOT folder STREQUAL CMAKE_CURRENT_SOURCE_DIR)
      list(REMOVE_ITEM sources ${theirs})
    endif()
  endforeach()
  add_library(kerf_${name} STATIC ${sources})
  target_link_libraries(kerf_${name} ${ARGN})
  kerf_use_standard_headers(kerf_${name})
endfunction()

# Each depends only on those before it.
foreach(folder
    sdk
    base base/system base/git base/yaml
    worker/compile worker/shaders sources/suite/parse sources/imports sources/capture/record sources/capture/suite
    sources/command/tally runner/wire
    worker/device worker/measure worker/plugin_host worker/suite worker
    runner sources
    results/builds results/store verdict/statistics results/history verdict/gate verdict/explain
    runner/search runner/tuning
    report/views report
    session session/in_process)
  add_subdirectory(${folder})
endforeach()
kerf_optimise(-Og kerf_shaders kerf_git kerf_builds kerf_yaml kerf_runner kerf_sources kerf_tuning kerf_report
              kerf_session)
kerf_optimise(-O1 kerf_core kerf_system kerf_compile kerf_device kerf_gbench kerf_plugin_host kerf_store
              kerf_suite_parse kerf_suite_run kerf_views kerf_wire kerf_worker)
