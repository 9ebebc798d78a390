// The control is a little fixed work of kerf's own, which the gate measures beside the cases. The
// machine is an excuse for a slow case only as far as the control has slowed too.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "base/result.hpp"

namespace kerf {

// Wall times.
struct Control {
  double arithmetic_ns = 0;
  double memory_ns = 0;
  double launch_ns = 0;
  bool operator==(const Control&) const = default;
};

// The time of one call, after a first. A round gives the mean of several, since a busy neighbour
// delays only some. Where a round is as short as one pause of the host, ask for three: their median
// counts.
double control_ns(const std::function<void()>& work, int rounds = 1);

// For the cases that need no device.
Control measure_host_control();

// A control is stored with each launch, as metrics.
std::vector<Metric> metrics_of(const Control& control);

// How many times as slow as beside the earlier results the machine is, by the part of the control
// that has slowed most. A launch's cost counts only for what it can delay. Nothing if they lack
// one.
std::optional<double> machine_slowdown(std::span<const Result* const> earlier,
                                       const Result& tonight, bool with_launch);

}  // namespace kerf
