#include "base/launch_values.hpp"

#include <algorithm>

#include "base/comparison.hpp"

namespace kerf {
namespace {

const Metric* find_metric(const Launch& launch, const std::string& name) {
  const auto found = std::ranges::find_if(
      launch.metrics, [&](const Metric& metric) { return metric.name == name; });
  return found == launch.metrics.end() ? nullptr : &*found;
}

}  // namespace

const Metric* find_metric(const Result& result, const std::string& name) {
  return result.launches.empty() ? nullptr : find_metric(result.launches.back(), name);
}

std::optional<double> value_of(const Result& result, const Launch& launch,
                               const std::string& name) {
  if (name == time_metric) return time_on(result.clock, launch.medians);
  if (name == enqueue_metric) return launch.medians.enqueue_ns;
  const Metric* metric = find_metric(launch, name);
  if (metric == nullptr) return std::nullopt;
  return metric->value;
}

std::vector<double> measured_values(const Result& result, const std::string& metric,
                                    WhichLaunches which) {
  std::vector<double> values;
  if (result.status != Status::ok) return values;
  for (const Launch& launch : result.launches) {
    if (which != WhichLaunches::all && launch.confirmation != (which == WhichLaunches::confirming))
      continue;
    if (const auto value = value_of(result, launch, metric)) values.push_back(*value);
  }
  return values;
}

std::vector<double> launch_values(const Result& result, const Comparison& comparison,
                                  WhichLaunches which) {
  std::vector<double> values = measured_values(result, comparison.metric, which);
  if (!comparison.scale) return values;
  for (double& value : values) {
    // A counter that leaves zero, reaches it or crosses it has changed more than any other.
    value = std::max(comparison.scale->negated ? -value : value, least_count);
    if (comparison.scale->inverted) value = 1 / value;
  }
  return values;
}

}  // namespace kerf
