kerf_add_test(conformance SOURCES conformance_test.cpp LIBRARIES kerf_test_support UNLISTED)

add_test(NAME conformance.pocl COMMAND kerf_conformance_tests)
# It checks kerf's remarks on timing, which another test's load can change.
set_tests_properties(conformance.pocl PROPERTIES LABELS slow ENVIRONMENT "KERF_TEST_DEVICE=pocl"
                     RUN_SERIAL ON)
if(KERF_SANITIZE)
  # Under ASan, llvmpipe's memory grows without bound during a launch of millions of work-groups.
  set(rusticl_filter --gtest_filter=-*ColdMode*)
endif()
add_test(NAME conformance.rusticl COMMAND kerf_conformance_tests ${rusticl_filter})
set_tests_properties(conformance.rusticl PROPERTIES LABELS slow ENVIRONMENT
                     "KERF_TEST_DEVICE=rusticl;RUSTICL_ENABLE=llvmpipe")
if(KERF_VULKAN)
  # Any message of the validation layer stops the worker, and so fails its case.
  add_test(NAME conformance.lavapipe COMMAND kerf_conformance_tests)
  set_tests_properties(conformance.lavapipe PROPERTIES LABELS slow ENVIRONMENT
    "KERF_TEST_DEVICE=lavapipe;VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation;VK_LAYER_SETTINGS_PATH=${KERF_VALIDATION}")
endif()
