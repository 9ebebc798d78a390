kerf_add_test(compat SOURCES compat_test.cpp LIBRARIES kerf_test_support)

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
