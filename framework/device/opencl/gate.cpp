#include "device/opencl/gate.hpp"

#include <utility>

namespace kerf::opencl {

using namespace std::chrono_literals;

cl::Event Gate::close(const cl::Context& context, std::chrono::nanoseconds limit) {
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

void Gate::open() {
  const std::scoped_lock lock(mutex_);
  open_locked();
}

bool Gate::take_lapse() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(lapsed_, false);
}

void Gate::open_locked() {
  if (event_() == nullptr) return;
  clSetUserEventStatus(event_(), CL_COMPLETE);
  event_ = cl::Event();
}

// It polls, since waking it at each `close` would be timed as the case's enqueueing. It ends soon
// after the last use, so that it cannot disturb later cases.
void Gate::watch(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    std::this_thread::sleep_for(5ms);
    const std::scoped_lock lock(mutex_);
    if (Steady::now() < deadline_) continue;
    lapsed_ = lapsed_ || event_() != nullptr;
    open_locked();
    if (Steady::now() < deadline_ + 100ms) continue;
    watched_ = false;
    return;
  }
}

}  // namespace kerf::opencl
