// The drivers' tables of functions. Every OpenCL object begins with a pointer to its driver's, and
// every loader calls through that. So an entry that is replaced there sees all callers.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>

#include <vector>

namespace kerf::opencl {

inline cl_icd_dispatch& dispatch_of(void* object) {
  return **static_cast<cl_icd_dispatch**>(object);
}

// A driver that cannot tell leaves zero.
template <class Value, class Object, class Ask>
Value info_of(Object object, Ask cl_icd_dispatch::*ask, cl_uint which) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer
  (dispatch_of(object).*ask)(object, which, sizeof value, &value, nullptr);
  return value;
}

// A driver's own entry point, which passes by the loader.
using ListPlatforms = cl_int (*)(cl_uint, cl_platform_id*, cl_uint*);
std::vector<cl_platform_id> platforms_of(ListPlatforms list);

// Those of the drivers that are loaded already.
std::vector<cl_platform_id> loaded_platforms();

// The platform's own, and under cl_khr_icd 2.0 the copy that its loader keeps.
std::vector<cl_icd_dispatch*> dispatch_tables(cl_platform_id platform);

// A driver's table may lie in read-only memory. Throws Error if that cannot be changed.
void overwrite_entry(void** entry, void* function);

}  // namespace kerf::opencl
