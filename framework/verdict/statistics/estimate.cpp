#include "verdict/statistics/estimate.hpp"

#include <algorithm>
#include <cmath>

namespace kerf {
namespace {

// Ties do not prove that there is no noise, only that it is below the timer's step.
constexpr double least_margin = 1e-4;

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

Finding undecided(double seen, double base, Basis basis) {
  Finding finding;
  finding.ratio = ratio_of(seen);
  finding.base = base;
  finding.basis = basis;
  return finding;
}

Finding decide(const Estimate& estimate, double threshold, double base, Basis basis) {
  const double limit = std::log1p(threshold);
  const double margin = std::max(estimate.margin, least_margin);
  double low = std::min(estimate.corrected - margin, estimate.seen);
  double high = std::max(estimate.corrected + margin, estimate.seen);
  // A change that passes the threshold only with the machine's help is not established.
  if (estimate.seen > limit && estimate.corrected <= limit) low = std::min(low, 0.0);
  if (estimate.seen < -limit && estimate.corrected >= -limit) high = std::max(high, 0.0);

  Finding finding = undecided(estimate.seen, base, basis);
  finding.interval = {ratio_of(low), ratio_of(high)};
  finding.verdict = verdict_of(finding.ratio, *finding.interval, threshold);
  const double machine = std::max(estimate.seen - estimate.corrected, 0.0);
  finding.detectable = ratio_of(machine + std::max(margin, limit) + probable * estimate.error);
  return finding;
}

}  // namespace kerf
