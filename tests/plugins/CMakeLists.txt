add_custom_target(kerf_test_plugins)

function(kerf_add_test_plugin name)
  kerf_add_plugin(kerf_test_${name} NAME ${name} FOLDER ${KERF_TEST_DIR}/plugins SOURCES ${ARGN})
  target_compile_options(kerf_test_${name} PRIVATE -O0)
  add_dependencies(kerf_test_plugins kerf_test_${name})
endfunction()

kerf_add_test_plugin(adjustable adjustable.cpp)
foreach(name arguments conformance native portable)
  kerf_add_test_plugin(${name} ../conformance/${name}_plugin.cpp)
endforeach()
kerf_embed(kerf_test_portable ${KERF_PORTABLE_KERNELS})
target_link_libraries(kerf_test_native PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
kerf_add_test_plugin(faulty faulty.cpp)
kerf_add_test_plugin(in_c in_c.c)
kerf_add_test_plugin(registration registration.cpp)
kerf_add_test_plugin(scheduled scheduled.cpp)
kerf_add_test_plugin(tunable tunable.cpp)
kerf_add_test_plugin(newer_abi newer_abi.c)

# The faults must reach kerf as they would from a user's plugin, not be caught by a sanitizer first.
target_compile_options(kerf_test_faulty PRIVATE -fno-sanitize=all)
target_compile_options(kerf_test_registration PRIVATE -fno-sanitize=all)

# A driver, and so also a library that is no plugin.
kerf_add_test_plugin(fake_driver fake_driver.cpp)
target_link_libraries(kerf_test_fake_driver PRIVATE ${CMAKE_DL_LIBS})
target_include_directories(kerf_test_fake_driver SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_compile_options(kerf_test_fake_driver PRIVATE -fno-sanitize=all)
target_link_options(kerf_test_fake_driver PRIVATE -Wl,-Bsymbolic)

# Each lies in a folder of its own under NVIDIA's name, for a test to put on LD_LIBRARY_PATH.
function(kerf_add_fake_library name file)
  kerf_add_test_plugin(${name} ${ARGN})
  set_target_properties(kerf_test_${name} PROPERTIES OUTPUT_NAME ${file} SUFFIX .so.1
                        LIBRARY_OUTPUT_DIRECTORY ${KERF_TEST_DIR}/plugins/${name})
endfunction()
kerf_add_fake_library(fake_cuda libcuda fake_cuda.cpp fake_cupti.cpp)
kerf_add_fake_library(fake_nvml libnvidia-ml fake_nvml.c)
kerf_add_test_plugin(on_fake_card on_fake_card.cpp)
target_link_libraries(kerf_test_on_fake_card PRIVATE ${CMAKE_DL_LIBS})

if(KERF_VULKAN)
  kerf_add_test_plugin(fake_vulkan fake_vulkan.cpp)
  target_link_libraries(kerf_test_fake_vulkan PRIVATE Vulkan::Headers ${CMAKE_DL_LIBS})
endif()
