#include "analysis/two_runs.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/estimate.hpp"
#include "analysis/launches.hpp"

namespace kerf {

std::vector<Finding> compare_launches(std::span<const LaunchSets> sets) {
  const double tail = 0.01 / static_cast<double>(std::max<std::size_t>(sets.size(), 1));
  std::vector<Finding> findings;
  for (const LaunchSets& set : sets) {
    const auto base = sorted_logs(set.base);
    const auto fresh = sorted_logs(set.fresh);
    Estimate estimate;
    if (!base.empty() && !fresh.empty()) {
      const Spread spread = pool(spread_of(base), spread_of(fresh));
      const double share =
          1.5 / static_cast<double>(base.size()) + 1.5 / static_cast<double>(fresh.size());
      estimate = {level_of(fresh) - level_of(base), std::sqrt(spread.variance * share),
                  spread.degrees};
    }
    const double level = base.empty() ? 0 : std::exp(level_of(base));
    findings.push_back(decide(estimate, tail, set.threshold, level, Basis::launches));
  }
  return findings;
}

}  // namespace kerf
