// A user event that holds commands back until it is released, or until its time is up.
#pragma once

#include <chrono>
#include <mutex>
#include <thread>

#include "device/opencl/api.hpp"

namespace kerf::opencl {

class QueueHold {
 public:
  QueueHold() = default;
  QueueHold(const QueueHold&) = delete;
  QueueHold& operator=(const QueueHold&) = delete;
  ~QueueHold() { release(); }

  // The event for a command to wait on. No hold may be in force.
  cl::Event begin(const cl::Context& context, std::chrono::nanoseconds limit);
  void release();

  // Whether it has ended by itself since the last call.
  bool take_lapse();

 private:
  using Steady = std::chrono::steady_clock;

  void release_locked();
  void watch(const std::stop_token& stop);

  std::mutex mutex_;
  cl::Event event_;  // null while nothing is held
  Steady::time_point deadline_;
  bool lapsed_ = false;
  bool watched_ = false;
  std::jthread watcher_;
};

}  // namespace kerf::opencl
