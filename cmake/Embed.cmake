# kerf_embed(TARGET FILE...) turns each text file into a header: `kernels/fft.cl` becomes
# "fft.cl.hpp", which defines `embedded::fft_cl` as a std::string_view, and for C "fft.cl.h", which
# defines the string `embedded_fft_cl`. Run with -P, this file writes one such pair.

if(CMAKE_SCRIPT_MODE_FILE)
  file(READ "${INPUT}" bytes HEX)
  string(LENGTH "${bytes}" digits)
  math(EXPR length "${digits} / 2")
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${bytes}")
  file(WRITE "${OUTPUT}.hpp" "#pragma once\n#include <string_view>\nnamespace embedded {\n"
       "constexpr std::string_view ${SYMBOL}{\"${escaped}\", ${length}};\n}\n")
  file(WRITE "${OUTPUT}.h" "#pragma once\nstatic const char embedded_${SYMBOL}[] = \"${escaped}\";\n")
  return()
endif()

function(kerf_embed target)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_embedded)
  foreach(file IN LISTS ARGN)
    get_filename_component(input ${file} ABSOLUTE)
    get_filename_component(name ${file} NAME)
    string(MAKE_C_IDENTIFIER ${name} symbol)
    add_custom_command(
      OUTPUT ${folder}/${name}.hpp ${folder}/${name}.h
      COMMAND ${CMAKE_COMMAND} -DINPUT=${input} -DOUTPUT=${folder}/${name} -DSYMBOL=${symbol}
              -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      DEPENDS ${input} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      COMMENT "Embedding ${name}"
      VERBATIM)
    target_sources(${target} PRIVATE ${folder}/${name}.hpp)
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE ${folder})
endfunction()
