// The iterations that follow a launch's samples, and add metrics to it.
#pragma once

#include <vector>

#include "base/launch.hpp"
#include "worker/measure/iteration_timer.hpp"

namespace kerf {

// Adds the hardware's counters to the outcome, or else the reason why there are none.
void count_in_hardware(Queue& queue, IterationTimer& timer, const Times& typical,
                       LaunchOutcome& outcome);

}  // namespace kerf
