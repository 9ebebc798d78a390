find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(_native STABLE_ABI NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_native PRIVATE kerf_in_process kerf_session kerf_worker)
# Another module in the process may have its own copy of a library that is linked in here.
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)
install(TARGETS _native LIBRARY DESTINATION .)

# nanobind's own sources are not written to kerf's warnings.
foreach(library nanobind-static nanobind-static-abi3)
  if(TARGET ${library})
    target_compile_options(${library} PRIVATE -w)
    set_target_properties(${library} PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
  endif()
endforeach()
