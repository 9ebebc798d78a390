#include "verdict/statistics/launches.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <vector>

namespace kerf {
namespace {

// A launch farther than this from the next one is odd, and counts as only this far.
constexpr double widest_gap = 0.2;

// Each value stands at the middle of its share, so that the result does not depend on their number.
double at_share(std::span<const double> sorted, double share) {
  const auto count = static_cast<double>(sorted.size());
  const double position = std::clamp(share * count - 0.5, 0.0, count - 1);
  const auto below = static_cast<std::size_t>(position);
  const std::size_t above = std::min(below + 1, sorted.size() - 1);
  return std::lerp(sorted[below], sorted[above], position - static_cast<double>(below));
}

Spread trimmed_spread(std::span<const double> sorted, double middle) {
  if (sorted.size() < 2) return {};
  const std::size_t odd = sorted.size() < 4 ? 0 : std::max<std::size_t>(1, sorted.size() / 5);
  for (std::size_t i = 0; i < odd; ++i) {
    const bool lowest = middle - sorted.front() > sorted.back() - middle;
    sorted = sorted.subspan(lowest ? 1 : 0, sorted.size() - 1);
  }
  const auto kept = static_cast<double>(sorted.size());
  const double mean = std::accumulate(sorted.begin(), sorted.end(), 0.0) / kept;
  double squares = 0;
  for (const double value : sorted) squares += (value - mean) * (value - mean);
  // Normal noise loses about half its variance with its farthest fifth.
  const double restored = odd == 0 ? 1 : 2;
  return {restored * squares / (kept - 1), kept - 1};
}

}  // namespace

Spread pool(const Spread& a, const Spread& b) {
  const double degrees = a.degrees + b.degrees;
  if (degrees == 0) return {};
  return {(a.variance * a.degrees + b.variance * b.degrees) / degrees, degrees};
}

std::optional<Launches> summarise_launches(std::span<const double> launches) {
  std::vector<double> values;
  values.reserve(launches.size());
  std::ranges::copy_if(launches, std::back_inserter(values),
                       [](double value) { return std::isfinite(value); });
  if (values.empty()) return std::nullopt;
  std::sort(values.begin(), values.end());
  if (at_share(values, 0.5) <= 0) return std::nullopt;

  const double middle = std::log(at_share(values, 0.5));
  // A coarse timer reads zero for anything below its step: take half the least that it did read.
  const double below_step = *std::upper_bound(values.begin(), values.end(), 0.0) / 2;
  for (double& value : values) value = std::log(value > 0 ? value : below_step);

  const double fastest = at_share(values, 0.1);
  const double second = at_share(values, 0.3);
  const double fourth = at_share(values, 0.7);
  const double slowest = at_share(values, 0.9);
  const double faster_half = std::max(fastest, second - widest_gap) + second + middle;
  return Launches{.level = faster_half / 3,
                  .mean = (faster_half + fourth + std::min(slowest, fourth + widest_gap)) / 5,
                  .fastest = fastest,
                  .spread = trimmed_spread(values, middle)};
}

}  // namespace kerf
