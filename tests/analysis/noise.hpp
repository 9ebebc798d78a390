// Seeded noise of several shapes, and small helpers for the tests of the statistics.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <random>
#include <vector>

#include "base/verdict.hpp"

namespace kerf::test {

// The standard fixes its engines but not its distributions, so these are spelled out.
class Noise {
 public:
  explicit Noise(std::uint64_t seed) : engine_(seed) {}

  double uniform() { return (static_cast<double>(engine_() >> 11) + 0.5) * 0x1p-53; }
  bool chance(double probability) { return uniform() < probability; }

  double normal(double deviation) {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return deviation * radius * std::cos(2 * std::numbers::pi * uniform());
  }

  std::vector<double> launches(double level, double deviation, std::size_t count = 5) {
    std::vector<double> values(count);
    for (double& value : values) value = level * std::exp(normal(deviation));
    return values;
  }

  std::vector<double> night(double level, double between_nights, double between_launches) {
    return launches(level * std::exp(normal(between_nights)), between_launches);
  }

 private:
  std::mt19937_64 engine_;
};

inline std::vector<double> times(std::vector<double> values, double factor) {
  for (double& value : values) value *= factor;
  return values;
}

inline bool is_red(const Finding& finding) { return finding.verdict == Verdict::regression; }

inline int count_red(const std::vector<Finding>& findings) {
  return static_cast<int>(std::count_if(findings.begin(), findings.end(), is_red));
}

// Finite throughout, with a verdict that its own ratio and interval bear out.
inline bool is_sound(const Finding& finding, double threshold) {
  const double ratio = finding.ratio.value();
  if (!std::isfinite(ratio + finding.detectable.value_or(0))) return false;
  if (!finding.ratio_low) return finding.verdict == Verdict::inconclusive;
  const double low = *finding.ratio_low;
  const double high = *finding.ratio_high;
  if (!(0 < low && low <= ratio && ratio <= high && std::isfinite(high))) return false;
  const double limit = 1 + threshold;
  return is_red(finding) == (low > 1 && ratio > limit) &&
         (finding.verdict == Verdict::improvement) == (high < 1 && ratio < 1 / limit) &&
         (finding.verdict == Verdict::unchanged) == (low >= 1 / limit && high <= limit);
}

}  // namespace kerf::test
