#include "base/comparison.hpp"

#include <algorithm>

#include "base/program_cases.hpp"

namespace kerf {
namespace {

const Metric* find_metric(const Launch& launch, const std::string& name) {
  const auto found = std::ranges::find(launch.metrics, name, &Metric::name);
  return found == launch.metrics.end() ? nullptr : &*found;
}

std::optional<double> value_of(const Result& result, const Launch& launch,
                               const std::string& name) {
  if (name == time_metric) return time_on(result.clock, launch.medians);
  if (name == enqueue_metric) return launch.medians.enqueue_ns;
  if (name == wall_metric) return launch.medians.wall_ns;
  const Metric* metric = find_metric(launch, name);
  if (metric == nullptr) return std::nullopt;
  return metric->value;
}

}  // namespace

const Metric* find_metric(const Result& result, const std::string& name) {
  return result.launches.empty() ? nullptr : find_metric(result.launches.back(), name);
}

bool is_figure(const Result& result, const Metric& metric) {
  return result.context.contains(figures_key) && metric.name != calls_metric &&
         find_own_metric(metric.name) == nullptr;
}

std::vector<double> measured_values(const Result& result, const std::string& metric) {
  std::vector<double> values;
  if (result.status != Status::ok) return values;
  for (const Launch& launch : result.launches) {
    if (const auto value = value_of(result, launch, metric)) values.push_back(*value);
  }
  return values;
}

// A counter that leaves zero, reaches it or crosses it has changed more than any other.
double on_scale(double value, const std::optional<CounterScale>& scale) {
  if (!scale) return value;
  const double size = std::max(scale->negated ? -value : value, least_count);
  return scale->inverted ? 1 / size : size;
}

std::vector<double> launch_values(const Result& result, const Comparison& comparison) {
  std::vector<double> values = measured_values(result, comparison.metric);
  for (double& value : values) value = on_scale(value, comparison.scale);
  return values;
}

}  // namespace kerf
