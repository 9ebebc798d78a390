// An OpenCL driver with the faults that real ones have had. It loads the driver in FAKE_REAL and
// rewrites some entries of its dispatch table, so kernels really run.
//
//   FAKE_FAULT     list_crash, list_hang, context_crash, build_hang, event_error, no_fp64,
//                  small_groups (a kernel may have 32 work-items), or understated (it only says so)
//   FAKE_STAMPS    zero, reversed, wrapped, overlapping, short, long, coarse or absent
//   FAKE_EVERY     only each Nth event lies, and the timer check sees none of them
//   FAKE_PLATFORM, FAKE_NAME, FAKE_VERSION   what it reports
//   FAKE_BOARD     what it reports through AMD's query for the board
//   FAKE_CONSTANT  the size above which it refuses a buffer as a `constant` argument
//   FAKE_GPU_GIB   it is a GPU with this much memory
//   FAKE_UNITS     how many compute units it claims
//   FAKE_UUIDS     a letter for each device: equal letters are one card listed twice
//
// So that copies of it can differ, a file beside it may have its version (NAME.so.version), and
// options that it adds to every build (NAME.so.options).
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <string_view>

#include "mischief.hpp"

#define EXPORTED extern "C" __attribute__((visibility("default")))

namespace {

using namespace mischief;

// A driver's entry points have no argument in which to pass these.
cl_icd_dispatch real;
cl_platform_id platform;
bool checking_timer = false;
int events = 0;
cl_ulong last_end = 0;

std::string line_beside(const char* ending) {
  Dl_info own{};
  dladdr(&real, &own);
  std::string line;
  std::getline(std::ifstream(std::string(own.dli_fname) + ending), line);
  return line;
}

bool has(const char* fault) { return setting("FAKE_FAULT") == fault; }

cl_int answer(const std::string& bytes, size_t room, void* value, size_t* size) {
  if (size != nullptr) *size = bytes.size();
  if (value != nullptr) std::memcpy(value, bytes.data(), std::min(room, bytes.size()));
  return CL_SUCCESS;
}

cl_int platform_info(cl_platform_id id, cl_platform_info name, size_t room, void* value,
                     size_t* size) {
  if (name == CL_PLATFORM_NAME)
    return answer(setting("FAKE_PLATFORM", "Fake") + '\0', room, value, size);
  return real.clGetPlatformInfo(id, name, room, value, size);
}

std::ptrdiff_t position_of(cl_device_id device) {
  std::array<cl_device_id, 8> all{};
  real.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, all.size(), all.data(), nullptr);
  return std::find(all.begin(), all.end(), device) - all.begin();
}

cl_int device_info(cl_device_id device, cl_device_info name, size_t room, void* value,
                   size_t* size) {
  const auto text = [&](const std::string& said) { return answer(said + '\0', room, value, size); };
  const std::string uuids = setting("FAKE_UUIDS");
  if (name == CL_DEVICE_NAME)
    return text("  " + setting("FAKE_NAME", "Card") + std::string(" \0\0", 3));
  if (name == CL_DEVICE_BOARD_NAME_AMD) return text(setting("FAKE_BOARD"));
  if (name == CL_DRIVER_VERSION) {
    if (const std::string own = line_beside(".version"); !own.empty()) return text(own);
    // With several devices, the version tells the test which one it has got.
    return text(setting("FAKE_VERSION", "1.0") +
                (uuids.empty() ? "" : uuids.substr(position_of(device), 1)));
  }
  if (const cl_ulong gib = number("FAKE_GPU_GIB", 0);
      gib != 0 && (name == CL_DEVICE_TYPE || name == CL_DEVICE_GLOBAL_MEM_SIZE)) {
    const cl_ulong said = name == CL_DEVICE_TYPE ? CL_DEVICE_TYPE_GPU : gib << 30;
    return answer({reinterpret_cast<const char*>(&said), sizeof said}, room, value, size);
  }
  if (const cl_uint units = number("FAKE_UNITS", 0);
      units != 0 && name == CL_DEVICE_MAX_COMPUTE_UNITS)
    return answer({reinterpret_cast<const char*>(&units), sizeof units}, room, value, size);
  if (name == CL_DEVICE_EXTENSIONS && has("no_fp64")) return text("");
  if (name == CL_DEVICE_EXTENSIONS && !uuids.empty()) return text("cl_khr_device_uuid");
  if (name == CL_DEVICE_UUID_KHR)
    return answer(std::string(16, uuids.at(position_of(device))), room, value, size);
  return real.clGetDeviceInfo(device, name, room, value, size);
}

cl_int event_info(cl_event event, cl_event_info name, size_t room, void* value, size_t* size) {
  const cl_int code = real.clGetEventInfo(event, name, room, value, size);
  cl_command_type type = 0;
  real.clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, nullptr);
  if (name == CL_EVENT_COMMAND_EXECUTION_STATUS && has("event_error") && !checking_timer &&
      type == CL_COMMAND_NDRANGE_KERNEL) {
    *static_cast<cl_int*>(value) = CL_OUT_OF_RESOURCES;
  }
  return code;
}

cl_int profiling_info(cl_event event, cl_profiling_info name, size_t /*room*/, void* value,
                      size_t* /*size*/) {
  cl_ulong start = 0;
  cl_ulong end = 0;
  real.clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, nullptr);
  real.clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr);
  if (name == CL_PROFILING_COMMAND_START) ++events;
  const int every = number("FAKE_EVERY", 0);
  const std::string lie =
      every == 0 || (!checking_timer && events % every == 0) ? setting("FAKE_STAMPS") : "";
  constexpr cl_ulong tick = 500'000;
  if (lie == "absent") return CL_PROFILING_INFO_NOT_AVAILABLE;
  if (lie == "zero") start = end = 0;
  if (lie == "reversed") std::swap(start, end);
  if (lie == "wrapped") end += cl_ulong{1} << 32;
  if (lie == "overlapping") start = std::min(start, last_end - 2);
  if (name == CL_PROFILING_COMMAND_END) last_end = end;
  if (lie == "short") end = start + (end - start) / 42;
  if (lie == "long") end = start + (end - start) * 42;
  if (lie == "coarse") start -= start % tick, end -= end % tick;
  *static_cast<cl_ulong*>(value) = name == CL_PROFILING_COMMAND_START ? start : end;
  return CL_SUCCESS;
}

cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  cl_kernel_arg_address_qualifier space = 0;
  real.clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space,
                          nullptr);
  if (const size_t most = number("FAKE_CONSTANT", 0);
      most != 0 && space == CL_KERNEL_ARG_ADDRESS_CONSTANT) {
    size_t bytes = 0;
    real.clGetMemObjectInfo(*static_cast<const cl_mem*>(value), CL_MEM_SIZE, sizeof bytes, &bytes,
                            nullptr);
    if (bytes > most) return CL_OUT_OF_RESOURCES;
  }
  return real.clSetKernelArg(kernel, index, size, value);
}

void rewrite(cl_icd_dispatch& table) {
  table.clGetPlatformInfo = platform_info;
  table.clGetDeviceInfo = device_info;
  table.clSetKernelArg = set_argument;
  table.clGetEventInfo = event_info;
  table.clGetEventProfilingInfo = profiling_info;
  table.clGetKernelWorkGroupInfo = [](cl_kernel kernel, cl_device_id device,
                                      cl_kernel_work_group_info name, size_t room, void* value,
                                      size_t* size) {
    const cl_int code = real.clGetKernelWorkGroupInfo(kernel, device, name, room, value, size);
    if (name == CL_KERNEL_WORK_GROUP_SIZE && (has("small_groups") || has("understated")))
      *static_cast<size_t*>(value) = 32;
    return code;
  };
  table.clEnqueueNDRangeKernel = [](cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                    const size_t* offset, const size_t* global, const size_t* local,
                                    auto... rest) {
    if (has("small_groups") && local != nullptr && local[0] > 32) return CL_INVALID_WORK_GROUP_SIZE;
    return real.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, rest...);
  };
  table.clCreateContext = [](auto... arguments) {
    if (has("context_crash")) crash();
    return real.clCreateContext(arguments...);
  };
  table.clCreateProgramWithSource = [](cl_context context, cl_uint count, const char** texts,
                                       const size_t* lengths, cl_int* code) {
    checking_timer = std::string_view(texts[0]).find("timer_probe") != std::string_view::npos;
    return real.clCreateProgramWithSource(context, count, texts, lengths, code);
  };
  table.clBuildProgram = [](cl_program program, cl_uint count, const cl_device_id* devices,
                            const char* options, auto... rest) {
    if (has("build_hang") && !checking_timer) hang();
    const std::string all = line_beside(".options") + " " + (options != nullptr ? options : "");
    return real.clBuildProgram(program, count, devices, all.c_str(), rest...);
  };
}

void load_real_driver() {
  if (has("list_crash")) crash();
  if (has("list_hang")) hang();
  void* library = dlopen(setting("FAKE_REAL").c_str(), RTLD_NOW | RTLD_LOCAL);
  const auto lookup =
      reinterpret_cast<void* (*)(const char*)>(dlsym(library, "clGetExtensionFunctionAddress"));
  reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(lookup("clIcdGetPlatformIDsKHR"))(1, &platform,
                                                                                nullptr);
  // Every object of a driver begins with a pointer to its one table, which may be read-only.
  auto* table = *reinterpret_cast<cl_icd_dispatch**>(platform);
  const auto address = reinterpret_cast<std::uintptr_t>(table);
  const std::uintptr_t page = address - address % getpagesize();
  mprotect(reinterpret_cast<void*>(page), address - page + sizeof real, PROT_READ | PROT_WRITE);
  real = *table;
  rewrite(*table);
}

cl_int list_platforms(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  if (platform == nullptr) load_real_driver();
  if (count != nullptr) *count = 1;
  if (room > 0) platforms[0] = platform;
  return CL_SUCCESS;
}

}  // namespace

EXPORTED void* clGetExtensionFunctionAddress(const char* func_name) {
  const std::string_view name = func_name;
  if (name == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(list_platforms);
  return name == "clGetPlatformInfo" ? reinterpret_cast<void*>(platform_info) : nullptr;
}
