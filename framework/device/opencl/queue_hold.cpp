#include "device/opencl/queue_hold.hpp"

#include <utility>

namespace kerf::opencl {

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

bool QueueHold::take_lapse() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(lapsed_, false);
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
    lapsed_ = lapsed_ || event_() != nullptr;
    release_locked();
    if (Steady::now() < deadline_ + 100ms) continue;
    watched_ = false;
    return;
  }
}

}  // namespace kerf::opencl
