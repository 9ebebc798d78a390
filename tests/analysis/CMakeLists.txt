file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
kerf_add_test(analysis SOURCES ${sources} LIBRARIES kerf_analysis)
