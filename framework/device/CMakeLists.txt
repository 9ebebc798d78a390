file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(kerf_device STATIC ${sources})
target_include_directories(kerf_device SYSTEM PRIVATE ${KERF_CLHPP_INCLUDE_DIR})
target_link_libraries(kerf_device PUBLIC kerf_core
                      PRIVATE kerf_compile OpenCL::OpenCL Threads::Threads ${CMAKE_DL_LIBS})
kerf_embed(kerf_device cuda/support.cu)
