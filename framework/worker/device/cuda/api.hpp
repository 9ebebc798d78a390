// The part of CUDA's driver API that kerf uses, declared here so that building needs no toolkit.
// Contexts, streams, events, modules and functions are opaque pointers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "worker/compile/toolkit.hpp"

namespace kerf::cuda {

inline constexpr const char* cuda_library = "libcuda.so.1";

using Code = int;
using Pointer = std::uint64_t;

inline constexpr Code success = 0;
inline constexpr Code out_of_memory = 2;
inline constexpr Code no_device = 100;

enum class DeviceAttribute : int {
  max_group_size = 1,
  max_group_x = 2,
  max_group_y = 3,
  max_group_z = 4,
  max_groups_x = 5,
  max_groups_y = 6,
  max_groups_z = 7,
  shared_bytes = 8,
  kilohertz = 13,
  multiprocessors = 16,
  pci_bus = 33,
  pci_device = 34,
  memory_kilohertz = 36,
  memory_bus_bits = 37,
  l2_bytes = 38,
  threads_in_multiprocessor = 39,
  pci_domain = 50,
  capability_major = 75,
  capability_minor = 76,
  shared_bytes_in_multiprocessor = 81,
  registers_in_multiprocessor = 82,
  shared_bytes_on_request = 97,
  groups_in_multiprocessor = 106,
};

enum class FunctionAttribute : int {
  max_group_size = 0,
  shared_bytes = 1,
  registers = 4,
  max_dynamic_shared_bytes = 8,
};

struct Api {
  // Throws Error if the library is absent or lacks a function.
  explicit Api(const std::string& name);

  // Throws the CaseError that fits the code. `action` completes "... failed with".
  [[noreturn]] void fail(Code code, std::string_view action) const;
  void check(Code code, std::string_view action) const {
    if (code != success) fail(code, action);
  }

  // 0 if the driver does not know it.
  unsigned attribute(int device, DeviceAttribute which) const;

  int version() const;  // 12040 for 12.4

  // Those that a program in this process has made: each card's primary one, and this thread's.
  std::vector<void*> contexts() const;
  void wait_for_every_context() const;

  RequiredSymbol need(const char* name) const { return {library, name}; }

  Library library;

  Code (*init)(unsigned flags) = need("cuInit");
  Code (*driver_version)(int* version) = need("cuDriverGetVersion");
  Code (*error_name)(Code code, const char** name) = need("cuGetErrorName");
  Code (*error_text)(Code code, const char** text) = need("cuGetErrorString");
  Code (*device_count)(int* count) = need("cuDeviceGetCount");
  Code (*device_at)(int* device, int position) = need("cuDeviceGet");
  Code (*device_name)(char* name, int room, int device) = need("cuDeviceGetName");
  Code (*device_uuid)(unsigned char* uuid, int device) = need("cuDeviceGetUuid_v2");
  Code (*device_memory)(std::size_t* bytes, int device) = need("cuDeviceTotalMem_v2");
  Code (*device_attribute)(int* value, DeviceAttribute which,
                           int device) = need("cuDeviceGetAttribute");
  Code (*retain_context)(void** context, int device) = need("cuDevicePrimaryCtxRetain");
  Code (*set_context)(void* context) = need("cuCtxSetCurrent");
  Code (*release_context)(int device) = nullptr;
  Code (*context_state)(int device, unsigned* flags, int* is_active) = nullptr;
  Code (*current_context)(void** context) = nullptr;
  Code (*synchronize)() = need("cuCtxSynchronize");
  Code (*create_stream)(void** stream, unsigned flags) = need("cuStreamCreate");
  Code (*create_event)(void** event, unsigned flags) = need("cuEventCreate");
  Code (*record_event)(void* event, void* stream) = need("cuEventRecord");
  Code (*elapsed_time)(float* milliseconds, void* start, void* end) = need("cuEventElapsedTime");
  Code (*allocate)(Pointer* pointer, std::size_t bytes) = need("cuMemAlloc_v2");
  Code (*free)(Pointer pointer) = need("cuMemFree_v2");
  Code (*allocate_host)(void** pointer, std::size_t bytes, unsigned flags) = need("cuMemHostAlloc");
  Code (*mapped_pointer)(Pointer* pointer, void* host,
                         unsigned flags) = need("cuMemHostGetDevicePointer_v2");
  Code (*write)(Pointer to, const void* from, std::size_t bytes,
                void* stream) = need("cuMemcpyHtoDAsync_v2");
  Code (*read)(void* to, Pointer from, std::size_t bytes,
               void* stream) = need("cuMemcpyDtoHAsync_v2");
  Code (*copy)(Pointer to, Pointer from, std::size_t bytes,
               void* stream) = need("cuMemcpyDtoDAsync_v2");
  Code (*fill_8)(Pointer to, std::uint8_t value, std::size_t count,
                 void* stream) = need("cuMemsetD8Async");
  Code (*fill_16)(Pointer to, std::uint16_t value, std::size_t count,
                  void* stream) = need("cuMemsetD16Async");
  Code (*fill_32)(Pointer to, std::uint32_t value, std::size_t count,
                  void* stream) = need("cuMemsetD32Async");
  Code (*load_module)(void** module, const void* image) = need("cuModuleLoadData");
  Code (*unload_module)(void* module) = need("cuModuleUnload");
  Code (*find_function)(void** function, void* module,
                        const char* symbol) = need("cuModuleGetFunction");
  Code (*function_attribute)(int* value, FunctionAttribute which,
                             void* function) = need("cuFuncGetAttribute");
  Code (*set_function_attribute)(void* function, FunctionAttribute which,
                                 int value) = need("cuFuncSetAttribute");
  Code (*launch)(void* function, unsigned groups_x, unsigned groups_y, unsigned groups_z,
                 unsigned local_x, unsigned local_y, unsigned local_z, unsigned shared_bytes,
                 void* stream, void** arguments, void** extra) = need("cuLaunchKernel");
};

// The driver, if a program in this process has started it; else null. Asking starts nothing.
const Api* started_driver();

}  // namespace kerf::cuda
