// One launch of a case: the first iteration, warm-up, slices of samples, and the last iteration.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <vector>

#include "base/launch.hpp"
#include "base/status.hpp"
#include "worker/device/monitor.hpp"
#include "worker/device/queue.hpp"
#include "worker/measure/stopwatch.hpp"

namespace kerf {

// The runner, as a launch sees it.
struct LaunchCallbacks {
  std::function<void(Phase)> enter;
  // Hands over the samples of the last slice (none, the first time) and waits for the next order.
  // Nothing means that the launch is to finish.
  std::function<std::optional<Slice>(std::vector<Times>)> exchange;
};

// Each callback throws CaseError to stop the launch.
struct Workload {
  std::function<void()> reset;  // may be empty
  std::function<void()> run;
  std::function<void()> verify;  // may be empty
  Clock clock = Clock::device;
  std::optional<std::chrono::nanoseconds> warm_up;  // in place of the run's
  std::function<void()> poison_outputs = [] {};
  std::function<void()> check_guards = [] {};
  std::function<void()> begin_sampling = [] {};
  std::function<bool()> has_native_handles = [] { return false; };
  // Keeps what the buffers hold, and gives a function that puts it back. Empty if this launch is
  // not to be checked for work that only its first iteration does.
  std::function<std::function<void()>()> keep_buffers;
  // Its commands go to the driver unannounced, as Python's do, so only a tracer can see them.
  bool is_foreign = false;
  std::function<void(std::size_t commands)> after_first_iteration;  // may be empty
};

// What a launch measures with.
struct Instruments {
  Queue* queue;              // may be null if the workload is foreign
  Stopwatch& stopwatch;      // every command of any other workload must be noted on it
  const Monitor* monitor;    // may be null
  Tracer* tracer = nullptr;  // unless it is null, it times the commands in place of the queue
};

// Sets the clock and `verified` in `outcome`, adds to its warnings, metrics and context, and throws
// CaseError if the case stops.
void measure_launch(const Instruments& instruments, const Workload& workload,
                    const LaunchSettings& settings, const LaunchCallbacks& callbacks,
                    LaunchOutcome& outcome);

}  // namespace kerf
