file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
kerf_add_test(compile SOURCES ${sources} LIBRARIES kerf_compile)
kerf_embed(kerf_compile_tests ${KERF_PORTABLE_KERNELS})
target_include_directories(kerf_compile_tests PRIVATE ../conformance)
