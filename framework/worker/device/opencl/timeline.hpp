// The events of an OpenCL queue's commands, and the brackets around those that have none.
#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <span>
#include <thread>
#include <vector>

#include "worker/device/opencl/driver.hpp"
#include "worker/device/queue.hpp"

namespace kerf::opencl {

// A user event that holds commands back until it is released, or until its time is up.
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
  bool take_hold_timeout();

 private:
  using Steady = std::chrono::steady_clock;

  void release_locked();
  void watch(const std::stop_token& stop);

  std::mutex mutex_;
  cl::Event event_;  // null while nothing is held
  Steady::time_point deadline_;
  bool timed_out_ = false;
  bool watched_ = false;
  std::jthread watcher_;
};

class Timeline {
 public:
  Timeline(const cl::Context& context, const cl::Device& device);

  const cl::CommandQueue& queue() const { return queue_; }

  void keep(cl::Event event) { add({std::move(event)}); }

  // False if its command is on another queue.
  bool adopt(cl_event event);

  // A bracket is two empty kernels: markers take several times as long, and some drivers stamp them
  // out of order. Only a bracket is ever held, as an event of a command's own needs no help.
  void prepare_brackets();
  void hold(std::chrono::nanoseconds limit) { hold_limit_ = limit; }
  void begin_bracket(cl_kernel empty);
  void end_bracket(cl_kernel empty);
  bool take_hold_timeout() { return hold_.take_hold_timeout(); }

  void wait();
  std::span<const Stamps> collect();

 private:
  struct Command {
    cl::Event event;
    cl::Event closing;  // of a bracket, which lasts from the end of `event` to the start of this
  };

  void add(Command command);
  cl::Event enqueue_empty(cl_kernel empty, const cl::Event& after);

  cl::Context context_;
  cl::CommandQueue queue_;
  std::vector<Command> commands_;
  std::vector<cl::Event> elsewhere_;  // on other queues
  std::vector<Stamps> stamps_;
  cl::Event opening_;
  std::optional<std::chrono::nanoseconds> hold_limit_;
  bool can_hold_ = false;
  QueueHold hold_;  // last, as a user event must be completed before the rest is released
};

}  // namespace kerf::opencl
