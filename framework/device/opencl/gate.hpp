// A user event that holds commands back until it is opened, or until its time is up.
#pragma once

#include <chrono>
#include <mutex>
#include <thread>

#include "device/opencl/api.hpp"

namespace kerf::opencl {

class Gate {
 public:
  Gate() = default;
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() { open(); }

  // The event for a command to wait on. The gate must be open.
  cl::Event close(const cl::Context& context, std::chrono::nanoseconds limit);
  void open();

  // Whether it has opened by itself since the last call.
  bool take_lapse();

 private:
  using Steady = std::chrono::steady_clock;

  void open_locked();
  void watch(const std::stop_token& stop);

  std::mutex mutex_;
  cl::Event event_;  // null while the gate is open
  Steady::time_point deadline_;
  bool lapsed_ = false;
  bool watched_ = false;
  std::jthread watcher_;
};

}  // namespace kerf::opencl
