#include "timing.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <thread>
#include <tuple>

#include "base/limits.hpp"
#include "worker/device/opencl/command_entries.hpp"

namespace kerf::capture {
namespace {

using KernelId = tally::Writer::KernelId;

tally::Writer* open_tally = nullptr;
std::atomic<std::int64_t> unfinished_commands = 0;

void tally_time(cl_event event, cl_int status, void* kernel) {
  if (status == CL_COMPLETE)
    open_tally->add_time(static_cast<KernelId>(reinterpret_cast<std::uintptr_t>(kernel)),
                         stamps_of(event));
  --unfinished_commands;
}

// A driver may call back only after it has woken the program, which may then exit.
void await_callbacks() {
  using namespace std::chrono_literals;
  const auto end = std::chrono::steady_clock::now() + 200ms;
  while (unfinished_commands > 0 && std::chrono::steady_clock::now() < end)
    std::this_thread::sleep_for(50us);
}

KernelId identify(cl_kernel kernel, std::span<const std::size_t> global,
                  std::span<const std::size_t> local) {
  std::array<char, 8 * limits::name_bytes> name;
  if (next.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr) !=
      CL_SUCCESS)
    name[0] = '\0';
  return open_tally->identify(name[0] == '\0' ? "(unnamed)" : name.data(),
                              {"global", global, "local", local});
}

KernelId kernel_of(const auto&... /*transfer*/) { return tally::Writer::no_kernel; }

KernelId kernel_of(cl_kernel kernel, cl_uint /*count*/, const cl_event* /*waits*/,
                   cl_event* /*event*/) {
  const std::array<std::size_t, 1> one{1};
  return identify(kernel, one, one);
}

KernelId kernel_of(cl_kernel kernel, cl_uint dimensions, const std::size_t* /*offset*/,
                   const std::size_t* global, const std::size_t* local, cl_uint /*count*/,
                   const cl_event* /*waits*/, cl_event* /*event*/) {
  if (global == nullptr) return tally::Writer::no_kernel;
  return identify(kernel, {global, dimensions}, {local, local == nullptr ? 0 : dimensions});
}

template <auto Entry, class Result, class... Arguments>
Result timed(cl_command_queue queue, Arguments... given) {
  std::tuple arguments{queue, given...};
  cl_event event = nullptr;
  cl_event* wanted = std::exchange(std::get<cl_event*>(arguments), &event);
  const Result result = std::apply(next.*Entry, arguments);
  if (event == nullptr) return result;
  // Only now has the driver registered its own handlers, which are to run later.
  [[maybe_unused]] static const int registered = std::atexit(await_callbacks);
  const KernelId kernel = kernel_of(given...);
  open_tally->count(kernel);
  ++unfinished_commands;
  if (next.clSetEventCallback(event, CL_COMPLETE, tally_time,
                              reinterpret_cast<void*>(std::uintptr_t{kernel})) != CL_SUCCESS)
    --unfinished_commands;
  if (wanted == nullptr) {
    next.clReleaseEvent(event);
  } else {
    *wanted = event;
  }
  return result;
}

std::vector<cl_device_id> devices_of(cl_platform_id platform, cl_device_type type) {
  cl_uint count = 0;
  if (next.clGetDeviceIDs(platform, type, 0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<cl_device_id> devices(count);
  next.clGetDeviceIDs(platform, type, count, devices.data(), nullptr);
  return devices;
}

// Null if the platform lacks it, or it is not of this type. Equal devices are numbered by their
// slots, as in `kerf devices`.
cl_device_id shown_device(cl_platform_id platform, cl_device_type type) {
  constexpr cl_device_info pci_bus_info = 0x410f;
  const tally::Request request = open_tally->request();
  std::vector<cl_device_id> named = devices_of(platform, CL_DEVICE_TYPE_ALL);
  std::erase_if(named, [&](cl_device_id each) {
    return valid_utf8(info<std::string>(next.clGetDeviceInfo, each, CL_DEVICE_NAME)) !=
           request.device;
  });
  std::ranges::stable_sort(named, {}, [](cl_device_id each) {
    return info<std::array<cl_uint, 4>>(next.clGetDeviceInfo, each, pci_bus_info);
  });
  cl_device_id device =
      named.empty() ? nullptr : named[std::min<std::size_t>(request.ordinal, named.size()) - 1];
  const bool is_shown =
      device != nullptr &&
      (type & (info<cl_device_type>(next.clGetDeviceInfo, device, CL_DEVICE_TYPE) |
               CL_DEVICE_TYPE_DEFAULT)) != 0;
  open_tally->note_device_query(is_shown);
  return is_shown ? device : nullptr;
}

void show_one_device(cl_icd_dispatch& table) {
  table.clGetDeviceIDs = [](cl_platform_id platform, cl_device_type type, cl_uint room,
                            cl_device_id* devices, cl_uint* count) {
    if (devices != nullptr ? room == 0 : count == nullptr) return CL_INVALID_VALUE;
    cl_device_id device = shown_device(platform, type);
    if (count != nullptr) *count = device == nullptr ? 0 : 1;
    if (device == nullptr) return CL_DEVICE_NOT_FOUND;
    if (devices != nullptr) *devices = device;
    return CL_SUCCESS;
  };
  table.clCreateContextFromType = [](const cl_context_properties* properties, cl_device_type type,
                                     auto notify, void* user, cl_int* code) -> cl_context {
    cl_platform_id platform = nullptr;
    next.clGetPlatformIDs(1, &platform, nullptr);
    for (const auto* each = properties; each != nullptr && each[0] != 0; each += 2) {
      if (each[0] == CL_CONTEXT_PLATFORM) platform = reinterpret_cast<cl_platform_id>(each[1]);
    }
    if (cl_device_id device = shown_device(platform, type))
      return next.clCreateContext(properties, 1, &device, notify, user, code);
    if (code != nullptr) *code = CL_DEVICE_NOT_FOUND;
    return nullptr;
  };
}

}  // namespace

void watch_times(cl_icd_dispatch& table, tally::Writer& writer) {
  open_tally = &writer;
  opencl::for_each_command(
      "OpenCL 3.0", [&]<auto Entry, const Label * Name, int Blocks>(
                        opencl::CommandEntry<Entry, Name, Blocks>) {
        table.*Entry = timed<Entry>;
      });
  if (!writer.request().device.empty()) show_one_device(table);
}

}  // namespace kerf::capture
