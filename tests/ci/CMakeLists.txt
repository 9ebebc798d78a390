# The recipes spend their time in CMake and the compiler, where sanitizers have nothing to find.
if(NOT KERF_SANITIZE)
  kerf_add_test(ci SOURCES recipes_test.cpp runners.cpp LIBRARIES kerf_test_support yaml-cpp::yaml-cpp)
endif()
