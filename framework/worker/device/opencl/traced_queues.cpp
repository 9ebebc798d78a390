#include "worker/device/opencl/traced_queues.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/add_absent.hpp"
#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"

namespace kerf::opencl {
namespace {

// A driver that cannot tell leaves zero.
template <class Value, class Object, class Ask>
Value info_of(Object object, Ask cl_icd_dispatch::*ask, cl_uint which) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer
  (dispatch_of(object).*ask)(object, which, sizeof value, &value, nullptr);
  return value;
}

}  // namespace

cl_command_queue TracedQueues::for_command(cl_command_queue queue) {
  if (const auto known = queues_.find(queue); known != queues_.end()) return known->second.used;
  const cl_icd_dispatch& driver = dispatch_of(queue);
  constexpr auto ask = &cl_icd_dispatch::clGetCommandQueueInfo;
  const auto properties = info_of<cl_command_queue_properties>(queue, ask, CL_QUEUE_PROPERTIES);
  Seen seen{nullptr, info_of<cl_device_id>(queue, ask, CL_QUEUE_DEVICE)};
  if ((properties & CL_QUEUE_PROFILING_ENABLE) == 0) {
    driver.clFinish(queue);  // or the twin's commands could pass what is still in it
    seen.used =
        driver.clCreateCommandQueue(info_of<cl_context>(queue, ask, CL_QUEUE_CONTEXT), seen.device,
                                    properties | CL_QUEUE_PROFILING_ENABLE, nullptr);
  }
  if (seen.used == nullptr) seen.used = queue;
  driver.clRetainCommandQueue(queue);
  add_absent(devices_, {static_cast<void*>(seen.device)});
  return queues_.emplace(queue, seen).first->second.used;
}

cl_command_queue TracedQueues::for_other_call(cl_command_queue queue) const {
  const auto known = queues_.find(queue);
  return known == queues_.end() ? queue : known->second.used;
}

void TracedQueues::add(cl_command_queue queue, cl_event event, const Label& label) {
  commands_.push_back(
      {event,
       info_of<cl_device_id>(queue, &cl_icd_dispatch::clGetCommandQueueInfo, CL_QUEUE_DEVICE),
       &label});
}

const Label& TracedQueues::label_of(cl_kernel kernel, const Dispatch& call) {
  using Name = std::array<char, limits::name_bytes>;
  const auto name =
      info_of<Name>(kernel, &cl_icd_dispatch::clGetKernelInfo, CL_KERNEL_FUNCTION_NAME);
  const auto [entry, fresh] = kernels_.try_emplace(name.data());
  if (fresh) entry->second.name = name[0] == 0 ? "(unnamed)" : valid_utf8(name.data());
  entry->second.call = call;
  return entry->second;
}

std::vector<cl_command_queue> TracedQueues::all() const {
  std::vector<cl_command_queue> used;
  used.reserve(queues_.size());
  for (const auto& entry : queues_) used.push_back(entry.second.used);
  return used;
}

void TracedQueues::move_into(Trace& trace) {
  std::map<cl_device_id, std::vector<std::pair<Stamps, const Label*>>> by_device;
  std::optional<std::pair<const Label*, cl_int>> failure;
  for (const auto& [event, device, label] : std::exchange(commands_, {})) {
    constexpr auto ask = &cl_icd_dispatch::clGetEventProfilingInfo;
    const auto status =
        info_of<cl_int>(event, &cl_icd_dispatch::clGetEventInfo, CL_EVENT_COMMAND_EXECUTION_STATUS);
    if (status < 0 && !failure) failure = {label, status};
    by_device[device].emplace_back(Stamps{info_of<cl_ulong>(event, ask, CL_PROFILING_COMMAND_START),
                                          info_of<cl_ulong>(event, ask, CL_PROFILING_COMMAND_END)},
                                   label);
    dispatch_of(event).clReleaseEvent(event);
  }
  // A program may make a queue for each call, and each keeps its context alive.
  std::erase_if(queues_, [](const auto& entry) {
    if (info_of<cl_uint>(entry.first, &cl_icd_dispatch::clGetCommandQueueInfo,
                         CL_QUEUE_REFERENCE_COUNT) != 1)
      return false;
    release(entry.first, entry.second);
    return true;
  });
  if (failure) {
    throw CaseError(Status::failed, "on the device, {} failed with OpenCL's error {}",
                    failure->first->name, failure->second);
  }
  for (auto& entry : by_device) trace.add(std::move(entry.second));
}

void TracedQueues::clear() {
  for (const Command& each : std::exchange(commands_, {}))
    dispatch_of(each.event).clReleaseEvent(each.event);
  for (const auto& [queue, seen] : std::exchange(queues_, {})) release(queue, seen);
  devices_.clear();
}

void TracedQueues::release(cl_command_queue queue, const Seen& seen) {
  const auto release_queue = dispatch_of(queue).clReleaseCommandQueue;
  if (seen.used != queue) release_queue(seen.used);
  release_queue(queue);
}

}  // namespace kerf::opencl
