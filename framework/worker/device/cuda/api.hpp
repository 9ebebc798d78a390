// The part of CUDA's driver API that kerf uses, declared here so that building needs no toolkit.
// Contexts, streams, events, modules and functions are opaque pointers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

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
  explicit Api(const std::string& library);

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

  std::string path;  // of the library

  Code (*init)(unsigned flags) = nullptr;
  Code (*driver_version)(int* version) = nullptr;
  Code (*error_name)(Code code, const char** name) = nullptr;
  Code (*error_text)(Code code, const char** text) = nullptr;
  Code (*device_count)(int* count) = nullptr;
  Code (*device_at)(int* device, int position) = nullptr;
  Code (*device_name)(char* name, int room, int device) = nullptr;
  Code (*device_uuid)(unsigned char* uuid, int device) = nullptr;
  Code (*device_memory)(std::size_t* bytes, int device) = nullptr;
  Code (*device_attribute)(int* value, DeviceAttribute which, int device) = nullptr;
  Code (*retain_context)(void** context, int device) = nullptr;
  Code (*set_context)(void* context) = nullptr;
  Code (*release_context)(int device) = nullptr;
  Code (*context_state)(int device, unsigned* flags, int* is_active) = nullptr;
  Code (*current_context)(void** context) = nullptr;
  Code (*synchronize)() = nullptr;
  Code (*create_stream)(void** stream, unsigned flags) = nullptr;
  Code (*create_event)(void** event, unsigned flags) = nullptr;
  Code (*record_event)(void* event, void* stream) = nullptr;
  Code (*elapsed_time)(float* milliseconds, void* start, void* end) = nullptr;
  Code (*allocate)(Pointer* pointer, std::size_t bytes) = nullptr;
  Code (*free)(Pointer pointer) = nullptr;
  Code (*allocate_host)(void** pointer, std::size_t bytes, unsigned flags) = nullptr;
  Code (*mapped_pointer)(Pointer* pointer, void* host, unsigned flags) = nullptr;
  Code (*write)(Pointer to, const void* from, std::size_t bytes, void* stream) = nullptr;
  Code (*read)(void* to, Pointer from, std::size_t bytes, void* stream) = nullptr;
  Code (*copy)(Pointer to, Pointer from, std::size_t bytes, void* stream) = nullptr;
  Code (*fill_8)(Pointer to, std::uint8_t value, std::size_t count, void* stream) = nullptr;
  Code (*fill_16)(Pointer to, std::uint16_t value, std::size_t count, void* stream) = nullptr;
  Code (*fill_32)(Pointer to, std::uint32_t value, std::size_t count, void* stream) = nullptr;
  Code (*load_module)(void** module, const void* image) = nullptr;
  Code (*unload_module)(void* module) = nullptr;
  Code (*find_function)(void** function, void* module, const char* symbol) = nullptr;
  Code (*function_attribute)(int* value, FunctionAttribute which, void* function) = nullptr;
  Code (*set_function_attribute)(void* function, FunctionAttribute which, int value) = nullptr;
  Code (*launch)(void* function, unsigned groups_x, unsigned groups_y, unsigned groups_z,
                 unsigned local_x, unsigned local_y, unsigned local_z, unsigned shared_bytes,
                 void* stream, void** arguments, void** extra) = nullptr;
};

// The driver, if a program in this process has started it; else null. Asking starts nothing.
const Api* started_driver();

}  // namespace kerf::cuda
