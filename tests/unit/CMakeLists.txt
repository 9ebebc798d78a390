file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
list(FILTER sources EXCLUDE REGEX /sdk_test.cpp$)
kerf_add_test(unit SOURCES ${sources}
  LIBRARIES kerf_builds kerf_gbench kerf_plugin_host kerf_report kerf_tuning SQLiteCpp rapidcheck)
add_dependencies(kerf_unit_tests kerf_test_plugins kerf-worker)

# On its own, as the SDK and the framework share the namespace `kerf` and some names in it.
kerf_add_test(sdk SOURCES sdk_test.cpp LIBRARIES kerf::sdk)
