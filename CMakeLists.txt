cmake_minimum_required(VERSION 3.25)
project(kerf VERSION 0.1.0 LANGUAGES C CXX DESCRIPTION "Benchmarks GPU kernels and flags regressions")

option(KERF_BUILD_TESTS "Build the tests and benchmarks" ON)
option(KERF_WERROR "Treat compiler warnings as errors" OFF)
option(KERF_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(KERF_FUZZ "Build the libFuzzer targets (needs Clang)" OFF)

include(cmake/BuildSettings.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Embed.cmake)
include(cmake/AddPlugin.cmake)
include(cmake/Nvcc.cmake)

add_subdirectory(framework)
add_subdirectory(plugins)
add_subdirectory(tools)

if(KERF_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
