#include "base/bound.hpp"

#include <algorithm>
#include <vector>

#include "base/metrics.hpp"

namespace kerf {
namespace {

std::optional<double> own_value(const std::vector<Metric>& metrics, const OwnMetric& wanted) {
  const auto found = std::ranges::find(metrics, wanted.name, &Metric::name);
  return found == metrics.end() ? std::nullopt : std::optional(found->value);
}

}  // namespace

Peaks peaks_of(const Result& result) {
  const std::vector<Metric> metrics = median_metrics(result);
  return {own_value(metrics, own::memory_limit).value_or(0),
          own_value(metrics, own::arithmetic_limit).value_or(0)};
}

std::optional<Bound> bound_of(const Result& result) {
  constexpr double near = 0.5;
  const auto time = time_on(result.clock, medians_of(result));
  if (!is_device_time(result.clock) || !(time > 0.0)) return std::nullopt;
  const std::vector<Metric> metrics = median_metrics(result);
  const auto value = [&](const OwnMetric& metric) { return own_value(metrics, metric); };
  std::vector<Bound> bounds;
  const auto add = [&](Limit limit, std::optional<double> amount, double most) {
    if (amount && most > 0) bounds.push_back({limit, *amount / most});
  };
  const Peaks peaks = peaks_of(result);
  add(Limit::memory, value(own::dram_bytes) ? value(own::dram_bytes) : result.bytes,
      peaks.gb_per_s * *time);
  add(Limit::arithmetic, result.flops, peaks.gflop_per_s * *time);
  add(Limit::arithmetic, value(own::issue_utilisation), 100);
  add(Limit::arithmetic, value(own::tensor_utilisation), 100);
  const bool knows_work = !bounds.empty();
  add(Limit::launch, std::min(value(own::launch_limit).value_or(0), *time), *time);

  const Bound nearest = std::ranges::max(bounds, {}, &Bound::share);
  if (nearest.share >= near) return nearest;
  const auto filled = value(own::occupancy_limit);
  if (filled && *filled < 100 * near) return Bound{Limit::occupancy, *filled / 100};
  return knows_work ? std::optional(nearest) : std::nullopt;
}

}  // namespace kerf
