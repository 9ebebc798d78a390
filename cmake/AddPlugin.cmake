# kerf_add_plugin(TARGET [SOURCES] file... [KERNELS file...] [NAME name] [FOLDER folder])
# builds NAME.so (TARGET.so by default), with each kernel file embedded as Embed.cmake describes.

function(kerf_add_plugin target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "NAME;FOLDER" "SOURCES;KERNELS")
  add_library(${target} MODULE ${arg_UNPARSED_ARGUMENTS} ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE kerf::sdk)
  set_target_properties(${target} PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden
                        CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  if(DEFINED arg_NAME)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${arg_NAME})
  endif()
  if(arg_FOLDER)
    set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${arg_FOLDER})
  endif()
  if(arg_KERNELS)
    kerf_embed(${target} ${arg_KERNELS})
  endif()
endfunction()
