kerf_add_test(conformance SOURCES conformance_test.cpp LIBRARIES kerf_test_support UNLISTED)

add_test(NAME conformance.pocl COMMAND kerf_conformance_tests)
# It checks kerf's remarks on timing, which another test's load can change.
set_tests_properties(conformance.pocl PROPERTIES ENVIRONMENT "KERF_TEST_DEVICE=pocl" RUN_SERIAL ON)
if(KERF_SANITIZE)
  # Under ASan, llvmpipe's memory grows without bound during a launch of millions of work-groups.
  set(rusticl_filter --gtest_filter=-*ColdMode*)
endif()
add_test(NAME conformance.rusticl COMMAND kerf_conformance_tests ${rusticl_filter})
set_tests_properties(conformance.rusticl PROPERTIES LABELS slow ENVIRONMENT
                     "KERF_TEST_DEVICE=rusticl;RUSTICL_ENABLE=llvmpipe")
