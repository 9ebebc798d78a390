add_library(kerf_device STATIC backend.cpp signature.cpp opencl/errors.cpp opencl/platforms.cpp
                               opencl/program.cpp opencl/queue.cpp)
target_include_directories(kerf_device SYSTEM PRIVATE ${KERF_CLHPP_INCLUDE_DIR})
target_link_libraries(kerf_device PUBLIC kerf_core PRIVATE kerf_system OpenCL::OpenCL ${CMAKE_DL_LIBS})
