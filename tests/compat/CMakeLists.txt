set(sources compat_test.cpp)
if(KERF_VULKAN)
  list(APPEND sources shaders_test.cpp)
endif()
kerf_add_test(compat SOURCES ${sources} LIBRARIES kerf_test_support)
target_compile_definitions(kerf_compat_tests PRIVATE KERF_VALIDATION="${KERF_VALIDATION}")

# Each plugin is built twice: against the frozen headers, which stands for a binary of that time, and
# against today's.
foreach(language c cpp)
  foreach(headers frozen current)
    set(target kerf_test_v1_${language}_${headers})
    kerf_add_test_plugin(v1_${language}_${headers} v1/plugin.${language})
    target_link_libraries(${target} PRIVATE OpenCL::OpenCL)
    target_compile_definitions(${target} PRIVATE CL_TARGET_OPENCL_VERSION=120)
    if(headers STREQUAL frozen)
      set_target_properties(${target} PROPERTIES LINK_LIBRARIES OpenCL::OpenCL)
      target_include_directories(${target} SYSTEM PRIVATE v1/include)
    endif()
  endforeach()
endforeach()

kerf_add_test_plugin(v2_cpp_current v2/plugin.cpp)

kerf_add_test_plugin(v3_c_frozen v3/plugin.c)
set_target_properties(kerf_test_v3_c_frozen PROPERTIES LINK_LIBRARIES "")
target_include_directories(kerf_test_v3_c_frozen SYSTEM PRIVATE v3/include)
kerf_add_test_plugin(v3_c_current v3/plugin.c)
kerf_add_test_plugin(v3_cpp_current v3/plugin.cpp)
