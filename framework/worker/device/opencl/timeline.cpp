#include "worker/device/opencl/timeline.hpp"

#include <algorithm>
#include <utility>

namespace kerf::opencl {
namespace {

// A driver with no stamps to give leaves zeros, which the sample's check rejects.
std::uint64_t stamp(const cl::Event& event, cl_profiling_info which) {
  cl_ulong time = 0;
  event.getProfilingInfo(which, &time);
  return time;
}

cl_int failure_of(const cl::Event& event) {
  cl_int status = CL_COMPLETE;
  const cl_int code = event.getInfo(CL_EVENT_COMMAND_EXECUTION_STATUS, &status);
  return code != CL_SUCCESS ? code : std::min(status, CL_COMPLETE);
}

}  // namespace

using namespace std::chrono_literals;

cl::Event QueueHold::begin(const cl::Context& context, std::chrono::nanoseconds limit) {
  cl_int code = CL_SUCCESS;
  cl::Event event(clCreateUserEvent(context(), &code));
  check(code, "making a user event");
  const std::scoped_lock lock(mutex_);
  event_ = event;
  deadline_ = Steady::now() + limit;
  if (!std::exchange(watched_, true)) {
    watcher_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
  }
  return event;
}

void QueueHold::release() {
  const std::scoped_lock lock(mutex_);
  release_locked();
}

bool QueueHold::take_hold_timeout() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(timed_out_, false);
}

void QueueHold::release_locked() {
  if (event_() == nullptr) return;
  clSetUserEventStatus(event_(), CL_COMPLETE);
  event_ = cl::Event();
}

// It polls, since waking it at each `close` would be timed as the case's enqueueing. It ends soon
// after the last use, so that it cannot disturb later cases.
void QueueHold::watch(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    std::this_thread::sleep_for(5ms);
    const std::scoped_lock lock(mutex_);
    if (Steady::now() < deadline_) continue;
    timed_out_ = timed_out_ || event_() != nullptr;
    release_locked();
    if (Steady::now() < deadline_ + 100ms) continue;
    watched_ = false;
    return;
  }
}

Timeline::Timeline(const cl::Context& context, const cl::Device& device) : context_(context) {
  cl_int code = CL_SUCCESS;
  queue_ = cl::CommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &code);
  check(code, "making a profiling queue");
}

// The vector keeps its capacity, so nothing is allocated after the first iteration.
void Timeline::add(Command command) {
  commands_.push_back(std::move(command));
  check_command_count(commands_.size());
}

bool Timeline::adopt(cl_event event) {
  cl_command_queue owner = nullptr;
  check(clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &owner, nullptr),
        "taking over an event");
  keep(cl::Event(event, true));
  if (owner != queue_()) elsewhere_.push_back(commands_.back().event);
  return owner == queue_();
}

cl::Event Timeline::enqueue_empty(cl_kernel empty, const cl::Event& after) {
  const std::size_t one = 1;
  const bool waits = after() != nullptr;
  cl::Event event;
  check(clEnqueueNDRangeKernel(queue_(), empty, 1, nullptr, &one, &one, waits ? 1 : 0,
                               waits ? &after() : nullptr, &event()),
        "a bracket");
  return event;
}

// PoCL's device that runs each command inside the call that enqueues it hangs under a hold.
void Timeline::prepare_brackets() {
  static thread_local bool has_run_here = false;
  has_run_here = false;
  queue_.finish();
  const cl::Device device = queue_.getInfo<CL_QUEUE_DEVICE>();
  if ((device.getInfo<CL_DEVICE_EXECUTION_CAPABILITIES>() & CL_EXEC_NATIVE_KERNEL) != 0)
    queue_.enqueueNativeKernel([](void* /*arguments*/) { has_run_here = true; }, {nullptr, 0});
  can_hold_ = !has_run_here;
}

void Timeline::begin_bracket(cl_kernel empty) {
  const auto limit = std::exchange(hold_limit_, std::nullopt);
  opening_ = enqueue_empty(empty, limit && can_hold_ ? hold_.begin(context_, *limit) : cl::Event());
}

void Timeline::end_bracket(cl_kernel empty) {
  add({std::move(opening_), enqueue_empty(empty, {})});
}

void Timeline::wait() {
  hold_limit_.reset();
  hold_.release();
  check(queue_.finish(), "waiting for the device");
  for (const cl::Event& event : std::exchange(elsewhere_, {})) {
    check(event.wait(), "waiting for an event of another queue");
  }
}

std::span<const Stamps> Timeline::collect() {
  stamps_.clear();
  cl_int failure = CL_COMPLETE;
  std::size_t culprit = 0;
  for (const auto& [event, closing] : commands_) {
    const bool is_bracket = closing() != nullptr;
    if (failure == CL_COMPLETE) {
      failure = failure_of(is_bracket ? closing : event);
      ++culprit;
    }
    const std::uint64_t start =
        stamp(event, is_bracket ? CL_PROFILING_COMMAND_END : CL_PROFILING_COMMAND_START);
    stamps_.push_back({start, is_bracket ? stamp(closing, CL_PROFILING_COMMAND_START)
                                         : stamp(event, CL_PROFILING_COMMAND_END)});
  }
  commands_.clear();
  if (failure != CL_COMPLETE) {
    fail(failure, fmt::format("on the device, command {} of {}", culprit, stamps_.size()));
  }
  return stamps_;
}

}  // namespace kerf::opencl
