# Always compiled, so that it cannot rot; linked only with libFuzzer.
add_library(kerf_fuzz_messages_object OBJECT messages_fuzzer.cpp)
target_link_libraries(kerf_fuzz_messages_object PUBLIC kerf_wire)

if(KERF_FUZZ)
  add_executable(kerf_fuzz_messages)
  target_link_libraries(kerf_fuzz_messages PRIVATE kerf_fuzz_messages_object)
  target_link_options(kerf_fuzz_messages PRIVATE -fsanitize=fuzzer)
  set_target_properties(kerf_fuzz_messages PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${KERF_TEST_DIR})
  add_custom_target(fuzzers DEPENDS kerf_fuzz_messages)
endif()
