// OpenCL's C++ bindings, set up to run on any driver from version 1.2 on.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300  // the tracer watches calls of every version
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_CL_1_2_DEFAULT_BUILD
#include <CL/opencl.hpp>

#include <string>
#include <string_view>

namespace kerf::opencl {

// "CL_OUT_OF_RESOURCES (-5)"
std::string error_name(cl_int code);

// Throws the CaseError that fits the code. `action` completes "... failed with".
[[noreturn]] void fail(cl_int code, std::string_view action);

inline void check(cl_int code, std::string_view action) {
  if (code != CL_SUCCESS) fail(code, action);
}

}  // namespace kerf::opencl
