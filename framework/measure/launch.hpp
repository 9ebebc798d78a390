// One launch of a case: the first iteration, warm-up, slices of samples, and the last iteration.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/launch.hpp"
#include "core/status.hpp"
#include "device/queue.hpp"
#include "measure/stopwatch.hpp"

namespace kerf {

// The runner, as a launch sees it.
struct Conductor {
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
  std::function<void()> poison_outputs;
  std::function<void()> check_guards;
  std::function<void()> begin_sampling;
};

// Sets the clock, `verified` and the warnings in `outcome`, and throws CaseError if the case stops.
// Every command of the workload must be noted on `stopwatch`.
void measure_launch(Queue& queue, Stopwatch& stopwatch, const Workload& workload,
                    const LaunchSettings& settings, const Conductor& conductor,
                    LaunchOutcome& outcome);

}  // namespace kerf
