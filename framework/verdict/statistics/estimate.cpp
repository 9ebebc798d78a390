#include "verdict/statistics/estimate.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

namespace kerf {
namespace {

// Ties do not prove that there is no noise, only that it is below the timer's step.
constexpr double least_margin = 1e-4;

// A change this many errors above the bar clears it four times in five.
constexpr double probable = 0.84;

// Two launches can give an interval so wide that it would overflow.
double ratio_of(double change) { return std::exp(std::clamp(change, -50.0, 50.0)); }

}  // namespace

Finding undecided(double change, double base, Basis basis) {
  return {.base = base, .ratio = ratio_of(change), .basis = basis};
}

Finding decide(const Estimate& estimate, double threshold, double base, Basis basis) {
  const double limit = std::log1p(threshold);
  const double change = estimate.change;
  const double low = std::min(estimate.low, change - least_margin);
  const double high = std::max(estimate.high, change + least_margin);
  Finding finding = undecided(change, base, basis);
  finding.ratio_low = ratio_of(low);
  finding.ratio_high = ratio_of(high);
  finding.verdict = low > 0 && change > limit        ? Verdict::regression
                    : high < 0 && change < -limit    ? Verdict::improvement
                    : low >= -limit && high <= limit ? Verdict::unchanged
                                                     : Verdict::inconclusive;
  finding.detectable = ratio_of(std::max(change - low, limit) + probable * estimate.error);
  return finding;
}

double t_critical(double degrees, double tail) {
  // By default Boost computes in long double, which is several times slower.
  using Policy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  const boost::math::students_t_distribution<double, Policy> distribution(degrees);
  return boost::math::quantile(boost::math::complement(distribution, tail));
}

}  // namespace kerf
