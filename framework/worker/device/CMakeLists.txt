kerf_add_library(device PUBLIC kerf_core kerf_system
                 PRIVATE kerf_suite_parse Boost::headers OpenCL::OpenCL Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(kerf_device SYSTEM PRIVATE ${KERF_CLHPP_INCLUDE_DIR})
kerf_embed(kerf_device cuda/support.cu)
