// The iterations that follow a launch's samples, and add metrics to it.
#pragma once

#include <vector>

#include "base/launch.hpp"
#include "worker/measure/iteration_timer.hpp"

namespace kerf {

// A few samples as kerf takes them without CUPTI, for on_clock. Tracing must have stopped.
std::vector<Metric> time_by_events(IterationTimer& timer, const Times& typical);

// Adds the hardware's counters to the outcome, or else the reason why there are none.
void count_in_hardware(Queue& queue, IterationTimer& timer, const Times& typical,
                       LaunchOutcome& outcome);

}  // namespace kerf
