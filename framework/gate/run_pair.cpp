#include "gate/run_pair.hpp"

#include <fmt/core.h>

#include <set>
#include <utility>

#include "analysis/two_runs.hpp"
#include "core/order_statistics.hpp"
#include "gate/counterpart.hpp"
#include "gate/judging.hpp"
#include "gate/series.hpp"

namespace kerf {

std::vector<Comparison> compare_runs(const RunResults& base, const RunResults& fresh,
                                     const std::map<std::string, std::string>& renames,
                                     const Policy& policy) {
  auto bases = by_series(base.results, renames);
  auto rivals = by_series(fresh.results, renames);
  std::set<const Result*> matched;
  std::vector<Comparison> comparisons;
  std::vector<LaunchSets> sets;
  std::vector<std::pair<std::size_t, const Result*>> owners;  // of each set
  Groups groups;

  for (const Result& result : fresh.results) {
    const SeriesKey key = series_key(result, renames);
    const Result* earlier = counterpart(bases[key], result, rivals[key]);
    matched.insert(earlier);
    if (const Settled status = settle_by_status(earlier, result, policy); status.settled) {
      if (status.comparison) comparisons.push_back(*status.comparison);
      continue;
    }
    for (const std::string& metric : judged_metrics(policy, result)) {
      std::vector<double> before = launch_values(*earlier, metric);
      std::vector<double> after = launch_values(result, metric);
      if (before.empty() || after.empty()) continue;
      Comparison& comparison = comparisons.emplace_back(start_comparison(result, metric, policy));
      explain(comparison, base.run, *earlier, fresh.run, result);
      if (metric == time_metric && earlier->clock != result.clock) {
        refuse_clocks(comparison, earlier->clock, result.clock);
        continue;
      }
      widen_for_shared_cores(comparison, result, median(before), policy);
      sets.push_back({std::move(before), std::move(after), comparison.threshold,
                      groups.of(comparison), unseen_noise(fresh.run, result, metric)});
      owners.emplace_back(comparisons.size() - 1, &result);
    }
  }
  const std::vector<Finding> findings = compare_launches(sets);
  for (std::size_t index = 0; index < findings.size(); ++index) {
    conclude(comparisons[owners[index].first], *owners[index].second, findings[index]);
  }

  const Selector selector(fresh.run.selection);
  for (const Result& result : base.results) {
    if (!matched.contains(&result) && result.status != Status::skipped &&
        should_have_run(selector, fresh.run, base.run, result)) {
      comparisons.push_back(missing_comparison(
          result, fmt::format("it is in run {}, but not in run {}", base.run.id, fresh.run.id),
          policy));
    }
  }
  return comparisons;
}

}  // namespace kerf
