#include "verdict/gate/nightly_gate.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/order_statistics.hpp"
#include "base/shards.hpp"
#include "results/history/past_nights.hpp"
#include "verdict/gate/expected_cases.hpp"
#include "verdict/gate/judging.hpp"
#include "verdict/gate/pipeline.hpp"
#include "verdict/gate/unjudged_nights.hpp"
#include "verdict/statistics/baseline.hpp"
#include "verdict/statistics/gains.hpp"
#include "verdict/statistics/nightly.hpp"

namespace kerf {
namespace {

// Both are device times, and kerf itself has changed how it takes them.
bool is_other_method(const Past& night, const Result& result) {
  return night.figures->clock != result.clock && is_device_time(night.figures->clock) &&
         is_device_time(result.clock);
}

double over_fastest_night(const MetricSeries& series) {
  const double tonight = median(series.tonight);
  double most = 1;
  for (const Night& night : series.history) {
    if (const double level = median(night.launches); level > 0)
      most = std::max(most, tonight / level);
  }
  return most;
}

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
      for (Result& result : results_) add(result);
      add_vanished();
    });
  }

  VerdictPipeline pipeline;
  std::vector<MetricSeries> all_series;
  std::vector<const Result*> owners;  // of each series
  Doubts doubts;

 private:
  void add(Result& result) {
    const SeriesKey key = series_key(result, index_.decisions().renames);
    const auto metrics = judged_metrics(policy_, result);
    std::vector<Past> past = past_.nights_before(result, key, tonight_.at(key), metrics);
    std::erase_if(past, [&](const Past& night) { return is_other_method(night, result); });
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
        .threshold = comparison.threshold,
        .unseen_noise = unseen_noise(run_, result, metric),
        .fail_on_suspects = policy_.fail_on_suspects};
    if (series.tonight.empty()) return Evidence::leave_out;
    const auto origin = metric == time_metric ? origin_of(result, past) : std::vector<Past>();
    if (!keeps_its_clock(comparison, result, origin)) return Evidence::none;
    const std::size_t noise_end = end_of_noise(result);
    std::vector<EarlierNight> nights;
    nights.reserve(past.size());
    for (const Past& night : past) {
      if (metric == time_metric && night.figures->clock != result.clock) continue;
      std::vector<double> values = past_.values(*night.figures, comparison);
      std::ranges::sort(values);  // their median is taken many times, and is then quicker
      if (!values.empty())
        nights.push_back({{night.run, std::move(values)},
                          past_.is_flagged(night.figures->id, metric),
                          index_.position(night.run) < noise_end});
    }
    std::reverse(nights.begin(), nights.end());
    sift_nights(std::move(nights), series);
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
      widen_for_rough_enqueue(comparison, result, median(levels), policy_);
    }
    series.threshold = comparison.threshold;
    if (metric == time_metric) comparison.over_fastest = over_fastest_night(series);
    if (!comparison.muted) add_doubts(series, result, origin);
    all_series.push_back(std::move(series));
    owners.push_back(&result);
    return Evidence::queued;
  }

  // The position after the last run up to which the series' flags were accepted as noise.
  std::size_t end_of_noise(const Result& result) const {
    std::size_t end = 0;
    const SeriesKey key = series_key(result, index_.decisions().renames);
    for (const Acceptance* each : index_.acceptances(key, run_.testbed)) {
      if (!each->restarts) end = index_.position(each->run) + 1;
    }
    return end;
  }

  bool is_tonights_source(const Run& earlier, const Result& last) {
    const auto earlier_results = [&]() -> std::span<const Result> {
      const auto [known, fresh] = earlier_results_.try_emplace(earlier.id);
      if (fresh) known->second = read_results(database_, earlier.id);
      return known->second;
    };
    return earlier.kind == run_.kind &&
           claim_on_source(run_, tonight_, last, earlier_results, index_.decisions().renames) ==
               SourceClaim::asked_for;
  }

  // The nights with which the baseline began, oldest first. They fix its clock, and show a level
  // that lies farther back than `past` reaches.
  std::vector<Past> origin_of(const Result& result, const std::vector<Past>& past) {
    if (past.size() < history_nights) return {past.back()};
    const SeriesKey key = series_key(result, index_.decisions().renames);
    return past_.first_nights(result, key, tonight_.at(key));
  }

  bool keeps_its_clock(Comparison& comparison, const Result& result,
                       const std::vector<Past>& origin) {
    const auto is_alike = [&](const Past& night) {
      return night.figures->clock == result.clock || is_other_method(night, result);
    };
    if (origin.empty() || std::ranges::any_of(origin, is_alike)) return true;
    hold_against(comparison, {index_.run(origin.back().run), past_.whole(*origin.back().figures)},
                 {run_, result});
    comparison.message += "; see `kerf accept`";
    return false;
  }

  void add_doubts(const MetricSeries& series, const Result& result,
                  const std::vector<Past>& origin) {
    const SeriesKey key = series_key(result, index_.decisions().renames);
    const double tonight = median(series.tonight);
    const auto is_usable = [&](const Past& night) {
      return night.figures->clock == result.clock && !night.figures->times.empty() &&
             !past_.is_flagged(night.figures->id, time_metric);
    };
    std::vector<Night> all;
    if (!series.standing && std::ranges::any_of(origin, [&](const Past& night) {
          return is_usable(night) && tonight > gross_slowdown * median(night.figures->times);
        })) {
      for (const Past& night : past_.all_nights(result, key, tonight_.at(key))) {
        if (is_usable(night)) all.push_back({night.run, night.figures->times});
      }
    }
    for (const RunId rise : rises_in(all.empty() ? series.history : all, tonight, series.threshold))
      doubts[rise].insert(key);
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
      if (should_have_run(selector, run_, earlier, last) && is_tonights_source(earlier, last)) {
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
  std::map<RunId, std::vector<Result>> earlier_results_;
  Groups groups_;
};

NightVerdicts verdicts_of(NightInputs& inputs, const HistoryIndex& index, const Run& run) {
  const std::vector<Finding> findings = judge_night(inputs.all_series);
  Flags flags;
  auto comparisons =
      inputs.pipeline.conclude(findings, [&](Comparison& comparison, std::size_t at) {
        if (comparison.verdict == Verdict::improvement && index.is_history(run)) {
          comparison.message =
              fmt::format("it becomes the base once it has lasted for {} nights", nights_to_last);
        }
        if (comparison.suspect) {
          comparison.message = comparison.slow_nights > 1
                                   ? fmt::format("slow for {} nights, but not yet beyond its past",
                                                 comparison.slow_nights)
                                   : "the next night confirms or clears it";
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

}  // namespace

NightVerdicts judge_against_history(Database& database, const HistoryIndex& index, const Run& run,
                                    const Policy& policy) {
  const auto judge = [&](const HistoryIndex& known, const Run& night) {
    NightInputs inputs(database, known, night, policy);
    return verdicts_of(inputs, known, night);
  };
  NightInputs inputs(database, index, run, policy);
  if (inputs.doubts.empty()) return verdicts_of(inputs, index, run);
  HistoryIndex caught_up = index;
  Flags earlier = judge_doubts(
      database, caught_up, inputs.doubts,
      [&](const HistoryIndex& known, const Run& night) { return judge(known, night).flags; });
  NightVerdicts verdicts =
      earlier.empty() ? verdicts_of(inputs, index, run) : judge(caught_up, run);
  verdicts.flags.merge(earlier);
  return verdicts;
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
