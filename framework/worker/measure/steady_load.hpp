// Keeps a device busy until its clocks have settled, for sustained mode.
#pragma once

#include <vector>

#include "base/launch.hpp"
#include "base/quantity.hpp"
#include "worker/device/monitor.hpp"
#include "worker/measure/iteration_timer.hpp"

namespace kerf {

inline constexpr std::chrono::seconds longest_settling{10};

struct SteadyLoad {
  bool has_settled = true;
  std::vector<Metric> readings;  // the card's means at the end, and the energy of one iteration
};

// Runs iterations for `least` or more. `monitor` may be null.
SteadyLoad settle_under_load(IterationTimer& timer, const Monitor* monitor, Nanoseconds least);

}  // namespace kerf
