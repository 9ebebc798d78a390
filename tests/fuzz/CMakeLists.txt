add_custom_target(fuzzers)

# NAME_fuzzer.cpp is always compiled, so that it cannot rot, and linked only with libFuzzer.
function(kerf_add_fuzzer name)
  set(target kerf_fuzz_${name})
  add_library(${target}_object OBJECT ${name}_fuzzer.cpp)
  target_link_libraries(${target}_object PUBLIC ${ARGN})
  if(KERF_FUZZ)
    add_executable(${target})
    target_link_libraries(${target} PRIVATE ${target}_object)
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
    set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${KERF_TEST_DIR})
    add_dependencies(fuzzers ${target})
  endif()
endfunction()

kerf_add_fuzzer(messages kerf_wire)
kerf_add_fuzzer(translation kerf_compile)
kerf_add_fuzzer(imports kerf_formats)
