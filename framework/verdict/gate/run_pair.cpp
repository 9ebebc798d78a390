#include "verdict/gate/run_pair.hpp"

#include <fmt/core.h>

#include <set>
#include <utility>

#include "base/order_statistics.hpp"
#include "results/history/counterpart.hpp"
#include "results/history/series.hpp"
#include "verdict/gate/expected_cases.hpp"
#include "verdict/gate/judging.hpp"
#include "verdict/gate/pipeline.hpp"
#include "verdict/statistics/two_runs.hpp"

namespace kerf {

std::vector<Comparison> compare_runs(const RunResults& base, const RunResults& fresh,
                                     const std::map<std::string, std::string>& renames,
                                     const Policy& policy) {
  auto bases = by_series(base.results, renames);
  auto rivals = by_series(fresh.results, renames);
  std::set<const Result*> matched;
  VerdictPipeline pipeline(policy);
  std::vector<LaunchSets> sets;
  Groups groups;
  for (const Result& result : fresh.results) {
    const SeriesKey key = series_key(result, renames);
    const Result* found = counterpart(bases[key], result, rivals[key]);
    matched.insert(found);
    pipeline.add(found, result, judged_metrics(policy, result), [&](Comparison& comparison) {
      const std::string& metric = comparison.metric;
      std::vector<double> before = launch_values(*found, comparison);
      if (before.empty()) return Evidence::leave_out;
      if (!hold_against(comparison, {base.run, *found}, {fresh.run, result})) return Evidence::none;
      widen_for_rough_enqueue(comparison, result, median(before), policy);
      sets.push_back({std::move(before), launch_values(result, comparison), comparison.threshold,
                      groups.of(comparison), unseen_noise(fresh.run, result, metric)});
      return Evidence::queued;
    });
  }
  const Selector selector(fresh.run.selection);
  const auto base_results = [&] { return std::span(base.results); };
  for (const Result& result : base.results) {
    if (!matched.contains(&result) && result.status != Status::skipped &&
        should_have_run(selector, fresh.run, base.run, result) &&
        claim_on_source(fresh.run, rivals, result, base_results, renames) !=
            SourceClaim::left_out) {
      pipeline.add_missing(
          result, fmt::format("it is in run {}, but not in run {}", base.run.id, fresh.run.id));
    }
  }
  return pipeline.conclude(compare_launches(sets));
}

}  // namespace kerf
