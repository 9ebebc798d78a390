#include "verdict/gate/two_runs.hpp"

#include <set>

#include "base/comparison.hpp"
#include "results/history/counterpart.hpp"
#include "results/history/series.hpp"
#include "verdict/gate/comparisons.hpp"
#include "verdict/gate/expected_cases.hpp"

namespace kerf {

std::vector<Comparison> compare_runs(const RunResults& base, const RunResults& fresh,
                                     const std::map<std::string, std::string>& renames,
                                     const Policy& policy) {
  auto bases = by_series(base.results, renames);
  auto rivals = by_series(fresh.results, renames);
  std::set<const Result*> matched;
  std::vector<Comparison> all;
  std::vector<std::size_t> open;
  SeriesSet series(policy);
  for (const Result& result : fresh.results) {
    const SeriesKey key = series_key(result, renames);
    const Result* found = counterpart(bases[key], result, rivals[key]);
    matched.insert(found);
    if (!are_comparable(found, result)) {
      if (auto settled = by_status(found, result, policy)) all.push_back(std::move(*settled));
      continue;
    }
    const Measured before{base.run, *found};
    const Measured after{fresh.run, result};
    for (Comparison& each : open_comparisons(*found, result, policy)) {
      if (measured_values(*found, each.metric).empty()) continue;
      if (hold_against(each, before, after) && series.add(each, before, after))
        open.push_back(all.size());
      all.push_back(std::move(each));
    }
    std::ranges::move(lost_figures(*found, result, policy), std::back_inserter(all));
  }
  const std::vector<NightFinding> findings = judge_nights(series.series());
  for (std::size_t at = 0; at < open.size(); ++at) conclude(all[open[at]], findings[at].finding);
  const Selector selector(fresh.run.selection);
  const auto base_results = [&] { return std::span(base.results); };
  for (const Result& result : base.results) {
    if (!matched.contains(&result) && result.status != Status::skipped &&
        should_have_run(selector, fresh.run, base.run, result) &&
        claim_on_source(fresh.run, rivals, result, base_results, renames) !=
            SourceClaim::left_out) {
      all.push_back(missing(result,
                            {Reason::Kind::only_in_base_run,
                             {std::to_string(base.run.id), std::to_string(fresh.run.id)}},
                            policy));
    }
  }
  return all;
}

}  // namespace kerf
