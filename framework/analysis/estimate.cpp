#include "analysis/estimate.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/distributions.hpp"

namespace kerf {
namespace {

// Ties do not prove that there is no noise, only that it is below the timer's step.
constexpr double least_error = 1e-4;

// A change this many errors above the bar clears it four times in five.
constexpr double probable = 0.84;

// Two launches can give an interval so wide that it would overflow.
double ratio_of(double change) { return std::exp(std::clamp(change, -50.0, 50.0)); }

Verdict verdict_of(double ratio, const Interval& interval, double threshold) {
  const double limit = 1 + threshold;
  if (interval.low > 1 && ratio > limit) return Verdict::regression;
  if (interval.high < 1 && ratio < 1 / limit) return Verdict::improvement;
  if (interval.low >= 1 / limit && interval.high <= limit) return Verdict::unchanged;
  return Verdict::inconclusive;
}

}  // namespace

Finding decide(const Estimate& estimate, double tail, double threshold, double base, Basis basis) {
  Finding finding;
  finding.ratio = ratio_of(estimate.change);
  finding.base = base;
  finding.basis = basis;
  if (estimate.degrees < 1) return finding;

  const double error = std::max(estimate.error, least_error);
  const double margin = t_critical(estimate.degrees, tail) * error;
  finding.interval = {ratio_of(estimate.change - margin), ratio_of(estimate.change + margin)};
  finding.detectable = ratio_of(std::max(margin, std::log1p(threshold)) + probable * error);
  finding.verdict = verdict_of(finding.ratio, *finding.interval, threshold);
  return finding;
}

}  // namespace kerf
