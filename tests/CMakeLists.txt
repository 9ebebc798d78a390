find_package(GTest 1.12 REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# Tests find kerf and their plugins relative to themselves, so a copied build folder still works.
set(KERF_TEST_DIR ${PROJECT_BINARY_DIR}/tests)

# kerf_add_test(NAME SOURCES file... LIBRARIES target... [UNLISTED]) builds kerf_NAME_tests.
function(kerf_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "UNLISTED" "" "SOURCES;LIBRARIES")
  set(target kerf_${name}_tests)
  add_executable(${target} ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  # Optimising the tests' own code, or sanitizing it, would double the build's time. The sanitizers
  # still watch kerf's libraries inside a test, and every plugin.
  target_compile_options(${target} PRIVATE -O0 -fno-sanitize=address,undefined)
  if(NOT CMAKE_UNITY_BUILD)
    target_precompile_headers(${target} PRIVATE <filesystem> <gmock/gmock.h> <nlohmann/json.hpp>)
  endif()
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${KERF_TEST_DIR})
  if(NOT arg_UNLISTED)
    gtest_discover_tests(${target} TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                         NO_PRETTY_VALUES PROPERTIES ENVIRONMENT KERF_CACHE_DIR=${KERF_TEST_DIR}/cache)
    list(TRANSFORM arg_SOURCES PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/ REGEX "^[^/]")
    set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}_labels.cmake)
    configure_file(${PROJECT_SOURCE_DIR}/tests/labels.cmake.in ${script} @ONLY)
    set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${script})
  endif()
endfunction()

set(KERF_PORTABLE_KERNELS check.h groups.cl language.cl)
list(TRANSFORM KERF_PORTABLE_KERNELS PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/conformance/portable/)

set(KERF_VALIDATION ${CMAKE_CURRENT_SOURCE_DIR}/conformance/vk_layer_settings.txt)

add_subdirectory(plugins)
add_subdirectory(support)
add_subdirectory(analysis)
add_subdirectory(unit)
add_subdirectory(compile)
add_subdirectory(transform)
add_subdirectory(cli)
add_subdirectory(executables)
add_subdirectory(ci)
add_subdirectory(report)
add_subdirectory(conformance)
add_subdirectory(compat)
# No test runs these, so the sanitized build needs them only to fuzz.
if(KERF_FUZZ OR NOT KERF_SANITIZE)
  add_subdirectory(fuzz)
  add_subdirectory(benchmarks)
endif()
