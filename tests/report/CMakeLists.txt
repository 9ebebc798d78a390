file(GLOB sources CONFIGURE_DEPENDS *.cpp)
kerf_add_test(report SOURCES ${sources} LIBRARIES kerf_analysis kerf_store kerf_test_support)
