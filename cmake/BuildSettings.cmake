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

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 reports overlapping copies inside std::string that cannot happen (GCC bug 105329).
  add_compile_options(-Wno-restrict)
endif()
if(KERF_WERROR)
  add_compile_options(-Werror)
endif()
if(KERF_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()
if(KERF_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
