# The language level, warnings and output folders of every target.

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# kerf finds its worker and the built-in plugins by these paths, relative to itself.
set(KERF_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(KERF_PLUGIN_DIR ${PROJECT_BINARY_DIR}/lib/kerf/plugins)

# The framework is also linked into shared objects, such as a language's extension module.
add_compile_options(-fPIC $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-semantic-interposition>)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 reports overlapping copies inside std::string that cannot happen (GCC bug 105329).
  add_compile_options(-Wno-restrict)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 22)
  # These fire inside GCC 12's std::stable_sort, and in Google Benchmark's macros.
  add_compile_options(-Wno-deprecated-declarations -Wno-c2y-extensions)
endif()
if(KERF_WERROR)
  add_compile_options(-Werror)
endif()
if(KERF_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    # kerf declares a driver's functions with types of its own, in place of the vendor's headers.
    # The check for a use after return is off in GCC 12 too, and would slow each call.
    add_compile_options(-fno-sanitize=function -fsanitize-address-use-after-return=never)
  endif()
  # To relocate the sanitizers' data would take a third of a short command's time.
  add_link_options(-fsanitize=address,undefined
                   $<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:-no-pie>)
endif()
if(KERF_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# kerf_optimise(LEVEL TARGET...) saves time to compile where -O2 gains nothing: a quarter with -O1,
# for targets whose time goes to a library or a driver, and two fifths with -Og, for those that
# mostly wait for other processes.
function(kerf_optimise level)
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:${level}>)
  endforeach()
endfunction()

# Most of a file's time goes to the standard library's headers. A unity build reads them once a
# target. Any other build reads them once in all, for the targets that are given to this function.
if(NOT CMAKE_UNITY_BUILD)
  file(CONFIGURE OUTPUT empty.cpp CONTENT "")
  add_library(kerf_standard_headers OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
  target_precompile_headers(kerf_standard_headers PRIVATE <algorithm> <chrono> <filesystem>
                            <functional> <map> <memory> <set> <span> <string> <variant> <vector>)
endif()
function(kerf_use_standard_headers)
  if(NOT CMAKE_UNITY_BUILD)
    foreach(target IN LISTS ARGN)
      target_precompile_headers(${target} REUSE_FROM kerf_standard_headers)
    endforeach()
  endif()
endfunction()
