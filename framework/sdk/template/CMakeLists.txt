cmake_minimum_required(VERSION 3.25)
project(my_kernels LANGUAGES CXX)

# The host's side of a case is timed too.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(kerf REQUIRED)

# Each of KERNELS becomes a header: kernel.cl gives "kernel.cl.hpp", with embedded::kernel_cl.
kerf_add_plugin(my_kernels_plugin NAME my_kernels SOURCES plugin.cpp KERNELS kernel.cl)
