# kerf_add_library(NAME ARGUMENTS...) makes kerf_NAME of all sources in and below the present folder.
# The arguments are those of target_link_libraries.
function(kerf_add_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(kerf_${name} STATIC ${sources})
  target_link_libraries(kerf_${name} ${ARGN})
  kerf_use_standard_headers(kerf_${name})
endfunction()

# Each depends only on those before it.
foreach(folder sdk core system git builds yaml gbench compile device measure suite/parse suite/run
               plugin_host wire worker runner sources store analysis search tuning history gate views
               explain capture/record capture/suite report session in_process)
  add_subdirectory(${folder})
endforeach()
kerf_optimise_lightly(kerf_git kerf_builds kerf_yaml kerf_runner kerf_sources kerf_tuning kerf_session)
