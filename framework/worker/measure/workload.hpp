// What a kind of source gives to be measured, and what it is measured with.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <random>
#include <span>
#include <vector>

#include "base/launch.hpp"
#include "base/status.hpp"
#include "worker/device/commands.hpp"
#include "worker/device/monitor.hpp"
#include "worker/device/queue.hpp"
#include "worker/measure/outputs.hpp"
#include "worker/measure/run_cache.hpp"

namespace kerf {

struct HostTimes {
  double wall_ns = 0;
  double enqueue_ns = 0;
  double waited_ns = 0;    // in `wait`, and so not in the enqueue time
  bool timed_out = false;  // a hold ended by itself, so these times and the stamps are untrue
};

// The host's side of an iteration: which commands went out, when, and how long it waited.
class Stopwatch {
 public:
  using Hold = std::optional<std::chrono::nanoseconds>;

  // Call before each command is enqueued. `label` must outlive the launch.
  void note_command(const Label& label) {
    if (commands_.empty()) first_command_ = Steady::now();
    commands_.push_back(&label);
  }

  // For a command that went out at some time before the call, so the wall time begins with `run`.
  void note_adopted(const Label& label) { commands_.push_back(&label); }

  // The workload has the back end's own handles, so it may issue commands that it does not note.
  void note_native_handles() { has_native_handles_ = true; }
  bool has_native_handles() const { return has_native_handles_; }

  // Those of the last `time`, if none has been noted since.
  std::span<const Label* const> commands() const { return commands_; }

  // A wait that the case asked for, which is no cost of enqueueing.
  void wait(CommandSource& queue) {
    const auto start = Steady::now();
    queue.wait();
    if (hold_) queue.hold(*hold_);
    waited_ += Steady::now() - start;
  }

  // Calls `issue`, with the queue held back if `hold` gives a limit, then waits once for all that
  // it enqueued.
  template <class Issue>
  HostTimes time(CommandSource& queue, Hold hold, const Issue& issue) {
    commands_.clear();
    waited_ = {};
    hold_ = hold;
    if (hold) queue.hold(*hold);
    const auto start = first_command_ = Steady::now();
    try {
      issue();
    } catch (...) {
      hold_.reset();
      throw;
    }
    const auto issued = Steady::now();
    hold_.reset();
    queue.wait();
    const auto drained = Steady::now();
    // Commands that were not noted may have gone out, and even ended, before the first that was.
    return {.wall_ns = Real(drained - (has_native_handles_ ? start : first_command_)).count(),
            .enqueue_ns = Real(issued - start - waited_).count(),
            .waited_ns = Real(waited_).count(),
            .timed_out = queue.take_hold_timeout() && hold};
  }

 private:
  using Steady = std::chrono::steady_clock;
  using Real = std::chrono::duration<double, std::nano>;

  std::vector<const Label*> commands_;
  Steady::time_point first_command_;
  Steady::duration waited_{};
  Hold hold_;
  bool has_native_handles_ = false;
};

// A case that is set up. CheckedIteration decides when each function is called. Each throws
// CaseError to stop the launch, and all but `run` may be empty.
struct Workload {
  std::function<void()> reset;
  std::function<void()> run;
  std::function<void()> verify;
  Clock clock = Clock::device;
  std::optional<std::chrono::nanoseconds> warm_up;  // in place of the run's
  // Its code may be written to look fast, so each slice has a checked sample.
  bool is_distrusted = false;

  std::function<void()> flush_cache;  // in cold mode

  // Where kerf has made the case's buffers.
  std::function<void()> poison_outputs;
  std::function<void()> check_guards;
  // Gives a function that puts their present contents back; an empty one if they are too large.
  std::function<std::function<void()>()> copy_buffers;
  CaseOutputs outputs;

  std::function<void(std::size_t commands)> after_first_iteration;
  std::function<void()> begin_sampling;
};

struct Instruments {
  Queue* queue = nullptr;  // may be null if there is a tracer
  // On which the workload notes each command. Null if it calls the driver itself, as Python does.
  Stopwatch* stopwatch = nullptr;
  Monitor* monitor = nullptr;
  const RunCache* run_cache = nullptr;  // needed for tuning
  Tracer* tracer = nullptr;             // in place of the queue's
  bool traces_cpu = false;              // with no queue: the tracer's device is a CPU
  std::function<void(Phase)> enter = [](Phase) {};
  std::function<std::size_t()> chance = [] { return std::random_device()(); };
};

}  // namespace kerf
