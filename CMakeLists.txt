cmake_minimum_required(VERSION 3.25)
project(kerf VERSION 1.0.0 LANGUAGES NONE DESCRIPTION "Benchmarks GPU kernels and flags regressions")

include(cmake/Embed.cmake)
include(cmake/AddPlugin.cmake)

# Inside another project, as through FetchContent, kerf is its SDK alone: it enables no language,
# finds no library, sets no flag and installs nothing.
if(NOT PROJECT_IS_TOP_LEVEL)
  add_subdirectory(framework/sdk)
  return()
endif()

enable_language(C CXX)

option(KERF_BUILD_TESTS "Build the tests and benchmarks" ON)
option(KERF_BUILD_PYTHON "Build the Python module; `pip install .` sets it" OFF)
option(KERF_WERROR "Treat compiler warnings as errors" OFF)
option(KERF_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(KERF_FUZZ "Build the libFuzzer targets (needs Clang)" OFF)

include(cmake/BuildSettings.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Nvcc.cmake)

add_subdirectory(framework)
add_subdirectory(plugins)
add_subdirectory(tools)
if(KERF_BUILD_PYTHON)
  add_subdirectory(python/binding)
endif()

include(cmake/Install.cmake)
include(cmake/Packages.cmake)

if(KERF_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
  if(NOT KERF_SANITIZE)
    add_test(NAME package COMMAND ${PROJECT_SOURCE_DIR}/tools/test_package.sh ${PROJECT_BINARY_DIR})
  endif()
endif()
