#include "analysis/launches.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <numeric>

namespace kerf {

Spread pool(const Spread& a, const Spread& b) {
  const double degrees = a.degrees + b.degrees;
  if (degrees == 0) return {};
  return {(a.variance * a.degrees + b.variance * b.degrees) / degrees, degrees};
}

std::vector<double> sorted_logs(std::span<const double> launches) {
  std::vector<double> values;
  values.reserve(launches.size());
  std::copy_if(launches.begin(), launches.end(), std::back_inserter(values),
               [](double value) { return std::isfinite(value); });
  std::sort(values.begin(), values.end());
  if (values.empty() || values[(values.size() - 1) / 2] <= 0) return {};
  // A coarse timer reads zero for anything below its step: take half the least it did read.
  const double below_step = *std::upper_bound(values.begin(), values.end(), 0.0) / 2;
  for (double& value : values) value = std::log(std::max(value, below_step));
  return values;
}

double level_of(std::span<const double> logs) {
  const double lower = logs[(logs.size() - 1) / 2];
  const double upper = logs[logs.size() / 2];
  return upper + std::log((1 + std::exp(lower - upper)) / 2);
}

Spread spread_of(std::span<const double> logs) {
  if (logs.size() < 2) return {};
  const double level = level_of(logs);
  const std::size_t odd = logs.size() < 4 ? 0 : std::max<std::size_t>(1, logs.size() / 5);
  for (std::size_t i = 0; i < odd; ++i) {
    const bool lowest = level - logs.front() > logs.back() - level;
    logs = logs.subspan(lowest ? 1 : 0, logs.size() - 1);
  }
  const auto kept = static_cast<double>(logs.size());
  const double mean = std::accumulate(logs.begin(), logs.end(), 0.0) / kept;
  double squares = 0;
  for (const double value : logs) squares += (value - mean) * (value - mean);
  // Normal noise loses about half its variance with its farthest fifth.
  const double restored = odd == 0 ? 1 : 2;
  return {restored * squares / (kept - 1), kept - 1};
}

}  // namespace kerf
