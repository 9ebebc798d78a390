# find_package(kerf) gives the targets kerf::sdk and kerf::kerf, and kerf_add_plugin.

include("${CMAKE_CURRENT_LIST_DIR}/kerfTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Embed.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/AddPlugin.cmake")
