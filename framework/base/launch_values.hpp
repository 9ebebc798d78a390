// One metric of a result, launch by launch.
#pragma once

#include "base/comparison.hpp"
#include "base/result.hpp"

namespace kerf {

// A counter is never read as less, so that one that leaves zero has a ratio.
inline constexpr double least_count = 1e-9;

// As its last launch has it. Null for `time` and `enqueue`.
const Metric* find_metric(const Result& result, const std::string& name);

// As they were measured. None if the result lacks the metric.
std::vector<double> measured_values(const Result& result, const std::string& metric);

// A value as the statistics take it: positive, with lower better.
double on_scale(double value, const std::optional<CounterScale>& scale);

// Those of the comparison's metric, on its scale.
std::vector<double> launch_values(const Result& result, const Comparison& comparison);

}  // namespace kerf
