file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
if(NOT KERF_VULKAN)
  list(FILTER sources EXCLUDE REGEX "/vulkan_[a-z]*_test.cpp$")
endif()
kerf_add_test(cli SOURCES ${sources} LIBRARIES kerf_session kerf_test_support)
target_compile_definitions(kerf_cli_tests PRIVATE KERF_COMPILER="${CMAKE_CXX_COMPILER}"
                           KERF_VALIDATION="${KERF_VALIDATION}")
add_dependencies(kerf_cli_tests kerf_examples)
