kerf_add_test(unit
  SOURCES core_test.cpp formats_test.cpp gate_test.cpp host_test.cpp measuring_test.cpp
          store_test.cpp wire_test.cpp
  LIBRARIES kerf_formats kerf_gate kerf_host kerf_runner SQLiteCpp rapidcheck)
add_dependencies(kerf_unit_tests kerf_test_plugins kerf-worker)

# On its own, as the SDK and the framework share the namespace `kerf` and some names in it.
kerf_add_test(sdk SOURCES sdk_test.cpp LIBRARIES kerf::sdk)
