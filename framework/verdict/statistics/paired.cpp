#include "verdict/statistics/paired.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numbers>
#include <numeric>

#include "verdict/statistics/estimate.hpp"

namespace kerf {
namespace {

// The chance that identical builds turn out red, over all cases and all looks.
constexpr double paired_false_alarms = 0.02;

// Looks at a growing sample mostly agree. Looking after every pair, from the fewest to the most,
// errs about as often as this many independent looks would (by simulation).
constexpr double independent_looks = 16;

// Tukey and McLaughlin's interval for a trimmed mean: all samples of one worker share a bias, so
// now and then a whole pair is far off.
Estimate trimmed_mean(std::vector<double> values, double tail, double least_margin_of_pairs) {
  std::sort(values.begin(), values.end());
  // Trimming a handful would let a few pairs with the same bias pass for all of them.
  const std::size_t cut = values.size() < 8 ? 0 : values.size() / 5;
  const double lowest = values[cut];
  const double highest = values[values.size() - 1 - cut];
  for (double& value : values) value = std::clamp(value, lowest, highest);

  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  const double mean = sum / static_cast<double>(values.size());
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  const auto kept = static_cast<double>(values.size() - 2 * cut);
  const double change = (sum - static_cast<double>(cut) * (lowest + highest)) / kept;
  const double error = std::sqrt(squares / (kept * (kept - 1)));
  const double margin = std::max(t_critical(kept - 1, tail) * error, least_margin_of_pairs);
  return {change, change - margin, change + margin, error};
}

Finding judge(const PairedRatios& pairs, double tail) {
  std::vector<double> values;
  std::ranges::copy_if(pairs.log_ratios, std::back_inserter(values),
                       [](double value) { return std::isfinite(value); });
  const auto decide_at = [&](double chance, double least) {
    return decide(trimmed_mean(values, chance, least), pairs.threshold, pairs.base, Basis::pairs);
  };
  // A few pairs can all have the same bias, and then agree closely on a change that is not there.
  Finding finding = values.size() < 2
                        ? undecided(values.empty() ? 0 : values[0], pairs.base, Basis::pairs)
                        : decide_at(tail, values.size() < fewest_pairs ? std::numbers::ln2 : 0);
  if (finding.verdict == Verdict::inconclusive && values.size() >= fewest_quiet_pairs) {
    if (const Finding level = decide_at(unchanged_tail, 0); level.verdict == Verdict::unchanged)
      finding = level;
  }
  finding.evidence = pairs.log_ratios.size();
  return finding;
}

}  // namespace

Finding judge_once(const PairedRatios& pairs) {
  constexpr double tail = 0.005;
  Finding finding =
      decide(trimmed_mean(pairs.log_ratios, tail, 0), pairs.threshold, pairs.base, Basis::pairs);
  finding.evidence = pairs.log_ratios.size();
  return finding;
}

std::optional<Speedup> speedup_of(const std::vector<double>& log_ratios) {
  if (log_ratios.empty()) return std::nullopt;
  if (log_ratios.size() == 1) return Speedup{std::exp(-log_ratios[0])};
  const Estimate found = trimmed_mean(log_ratios, unchanged_tail, 0);
  return Speedup{std::exp(-found.change), std::exp(-found.high), std::exp(-found.low)};
}

std::vector<Finding> judge_pairs(std::span<const PairedRatios> cases, std::size_t calls) {
  std::vector<Finding> findings;
  findings.reserve(cases.size());
  for (const PairedRatios& pairs : cases) {
    const double chances = independent_looks * static_cast<double>(cases.size() * calls);
    findings.push_back(judge(pairs, paired_false_alarms / chances));
  }
  return findings;
}

}  // namespace kerf
