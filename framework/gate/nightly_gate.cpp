#include "gate/nightly_gate.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/baseline.hpp"
#include "analysis/nightly.hpp"
#include "core/order_statistics.hpp"
#include "core/shards.hpp"
#include "gate/judging.hpp"
#include "gate/pipeline.hpp"
#include "history/past_nights.hpp"

namespace kerf {
namespace {

// Gathers, for each result of a run, what the statistics need.
class NightInputs {
 public:
  NightInputs(Database& database, const HistoryIndex& index, const Run& run, const Policy& policy)
      : pipeline(policy),
        database_(database),
        index_(index),
        run_(run),
        policy_(policy),
        past_(database, index, run) {
    database.read([&] {
      results_ = read_results(database, run.id);
      tonight_ = by_series(results_, index.decisions().renames);
      past_.load(tonight_);
      for (const Result& result : results_) add(result);
      add_vanished();
    });
  }

  VerdictPipeline pipeline;
  std::vector<MetricSeries> all_series;
  std::vector<const Result*> owners;  // of each series

 private:
  void add(const Result& result) {
    const SeriesKey key = series_key(result, index_.decisions().renames);
    const auto metrics = judged_metrics(policy_, result);
    const std::vector<Past> past = past_.nights_before(result, key, tonight_.at(key), metrics);
    Comparison* settled =
        pipeline.add(past.empty() ? nullptr : &past_.whole(*past.front().figures), result, metrics,
                     [&](Comparison& comparison) { return gather(comparison, result, past); });
    if (settled == nullptr || settled->verdict != Verdict::added) return;
    if (const Acceptance* accepted = past_.acceptance_of(key))
      settled->message = "its baseline starts here, as accepted: " + accepted->reason;
  }

  Evidence gather(Comparison& comparison, const Result& result, const std::vector<Past>& past) {
    const std::string& metric = comparison.metric;
    MetricSeries series{
        .group = groups_.of(comparison),
        .tonight = launch_values(result, comparison, WhichLaunches::first),
        .confirmation = launch_values(result, comparison, WhichLaunches::confirming),
        .unseen_noise = unseen_noise(run_, result, metric)};
    if (series.tonight.empty()) return Evidence::leave_out;
    std::vector<EarlierNight> nights;
    nights.reserve(past.size());
    for (const Past& night : past) {
      if (metric == time_metric && night.figures->clock != result.clock) continue;
      std::vector<double> values = past_.values(*night.figures, comparison);
      if (!values.empty())
        nights.push_back(
            {{night.run, std::move(values)}, past_.is_flagged(night.figures->id, metric)});
    }
    std::reverse(nights.begin(), nights.end());
    Baseline baseline = sift_nights(std::move(nights), comparison.threshold);
    series.history = std::move(baseline.history);
    series.standing = baseline.standing;
    const Past& before = *std::ranges::find_if(past, [&](const Past& night) {
      return series.history.empty() || night.run == series.history.back().run;
    });
    if (!hold_against(comparison, {index_.run(before.run), past_.whole(*before.figures)},
                      {run_, result}))
      return Evidence::none;
    comparison.evidence = series.history.size();
    if (series.history.empty()) {
      comparison.verdict = Verdict::added;
      return Evidence::none;
    }
    if (metric == enqueue_metric) {
      std::vector<double> levels;
      for (const Night& night : series.history) levels.push_back(median(night.launches));
      widen_for_shared_cores(comparison, result, median(levels), policy_);
    }
    series.threshold = comparison.threshold;
    all_series.push_back(std::move(series));
    owners.push_back(&result);
    return Evidence::queued;
  }

  // Several jobs may share a database, each with its own sources. A source that has only moved is
  // known by the cases that it still has.
  bool is_tonights_source(const Run& earlier, const std::string& source) {
    if (earlier.kind != run_.kind) return false;
    const auto& sources = run_.selection.sources;
    if (std::find(sources.begin(), sources.end(), source) != sources.end()) return true;
    const auto [known, fresh] = shares_a_case_.try_emplace({earlier.id, source});
    if (fresh) {
      const auto results = read_results(database_, earlier.id);
      known->second = std::ranges::any_of(results, [&](const Result& each) {
        return each.source == source &&
               tonight_.contains(series_key(each, index_.decisions().renames));
      });
    }
    return known->second;
  }

  void add_vanished() {
    const Selector selector(run_.selection);
    for (const auto& series : index_.series()) {
      const SeriesKey& key = series.first;
      const auto entry = tonight_.contains(key) ? std::nullopt : past_.last_seen(key);
      if (!entry) continue;
      Result last = read_result(database_, entry->result);
      last.definition.name = key.first;
      const Run& earlier = index_.run(entry->run);
      if (should_have_run(selector, run_, earlier, last) &&
          is_tonights_source(earlier, last.source)) {
        const char* advice = std::ranges::any_of(run_.faults, is_shard_fault)
                                 ? "this run lacks a shard"
                                 : "see `kerf accept`, with --rename if it has a new name";
        pipeline.add_missing(last, fmt::format("last seen in run {}; {}", entry->run, advice));
      }
    }
  }

  Database& database_;
  const HistoryIndex& index_;
  const Run& run_;
  const Policy& policy_;
  PastNights past_;
  std::vector<Result> results_;
  std::map<SeriesKey, std::vector<const Result*>> tonight_;
  std::map<std::pair<RunId, std::string>, bool> shares_a_case_;
  Groups groups_;
};

}  // namespace

NightVerdicts judge_against_history(Database& database, const HistoryIndex& index, const Run& run,
                                    const Policy& policy) {
  NightInputs inputs(database, index, run, policy);
  const std::vector<Finding> findings = judge_night(inputs.all_series);
  Flags flags;
  auto comparisons =
      inputs.pipeline.conclude(findings, [&](Comparison& comparison, std::size_t at) {
        if (comparison.verdict == Verdict::improvement && index.is_history(run)) {
          comparison.message = "accept it, or losing it again will not be flagged";
        }
        if (!comparison.is_red()) return;
        if (inputs.all_series[at].standing) comparison.message = "flagged before, and not accepted";
        const Flags::key_type key{comparison.result, comparison.metric};
        if (index.is_history(run) && !index.decisions().flags.contains(key)) {
          flags.emplace(key, findings[at].ratio);
        }
      });
  return {std::move(comparisons), std::move(flags)};
}

Suspects results_to_confirm(Database& database, const HistoryIndex& index, const Run& run,
                            const Policy& policy) {
  const NightInputs inputs(database, index, run, policy);
  Suspects results;
  for (const std::size_t series : series_to_confirm(inputs.all_series)) {
    const Result& result = *inputs.owners[series];
    results.emplace(subject(result), result.device.driver_version);
  }
  return results;
}

}  // namespace kerf
