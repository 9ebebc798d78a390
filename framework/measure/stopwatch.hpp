// The host's side of an iteration: when its first command went out, and how long it waited.
#pragma once

#include <chrono>
#include <optional>

#include "device/queue.hpp"

namespace kerf {

struct HostTimes {
  double wall_ns = 0;
  double enqueue_ns = 0;
};

class Stopwatch {
 public:
  // Call before each command is enqueued.
  void note_command() {
    if (!first_command_) first_command_ = Steady::now();
  }

  // A wait that the case asked for, which is no cost of enqueueing.
  void wait(Queue& queue) {
    const auto start = Steady::now();
    queue.wait();
    waited_ += Steady::now() - start;
  }

  // Calls `issue`, then waits once for all that it enqueued.
  template <class Issue>
  HostTimes time(Queue& queue, const Issue& issue) {
    first_command_.reset();
    waited_ = {};
    const auto start = Steady::now();
    issue();
    const auto issued = Steady::now();
    queue.wait();
    const auto drained = Steady::now();
    return {.wall_ns = Real(drained - first_command_.value_or(start)).count(),
            .enqueue_ns = Real(issued - start - waited_).count()};
  }

 private:
  using Steady = std::chrono::steady_clock;
  using Real = std::chrono::duration<double, std::nano>;

  std::optional<Steady::time_point> first_command_;
  Steady::duration waited_{};
};

}  // namespace kerf
