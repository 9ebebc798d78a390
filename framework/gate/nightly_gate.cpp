#include "gate/nightly_gate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "analysis/baseline.hpp"
#include "analysis/nightly.hpp"
#include "core/order_statistics.hpp"
#include "core/shards.hpp"
#include "gate/judging.hpp"
#include "gate/past_nights.hpp"

namespace kerf {
namespace {

// Gathers, for each result of a run, what the statistics need.
class Docket {
 public:
  Docket(Database& database, const Archive& archive, const Run& run, const Policy& policy)
      : database_(database),
        archive_(archive),
        run_(run),
        policy_(policy),
        past_(database, archive, run) {
    database.read([&] {
      results_ = read_results(database, run.id);
      tonight_ = by_series(results_, archive.decisions().renames);
      past_.load(tonight_);
      for (const Result& result : results_) add(result);
      add_vanished();
    });
  }

  std::vector<Comparison> comparisons;
  std::vector<Track> tracks;
  std::vector<std::pair<std::size_t, const Result*>> owners;  // each track's comparison and result

 private:
  void add(const Result& result) {
    const SeriesKey key = series_key(result, archive_.decisions().renames);
    const auto metrics = judged_metrics(policy_, result);
    const std::vector<Past> past = past_.nights_before(result, key, tonight_.at(key), metrics);
    Settled status = settle_by_status(past.empty() ? nullptr : &past_.whole(*past.front().figures),
                                      result, policy_);
    if (!status.settled) {
      for (const std::string& metric : metrics) add_track(result, metric, past);
    } else if (status.comparison) {
      const Acceptance* accepted = past_.acceptance_of(key);
      if (accepted != nullptr && status.comparison->verdict == Verdict::added) {
        status.comparison->message = "its baseline starts here, as accepted: " + accepted->reason;
      }
      comparisons.push_back(std::move(*status.comparison));
    }
  }

  void add_track(const Result& result, const std::string& metric, const std::vector<Past>& past) {
    Comparison comparison = start_comparison(result, metric, policy_);
    Track track{.group = groups_.of(comparison),
                .tonight = launch_values(result, metric, Launches::first),
                .confirmation = launch_values(result, metric, Launches::confirming),
                .unseen_noise = unseen_noise(run_, result, metric)};
    if (track.tonight.empty()) return;
    std::vector<EarlierNight> nights;
    nights.reserve(past.size());
    for (const Past& night : past) {
      if (metric == time_metric && night.figures->clock != result.clock) continue;
      std::vector<double> values = past_.values(*night.figures, metric);
      if (!values.empty())
        nights.push_back(
            {{night.run, std::move(values)}, past_.is_flagged(night.figures->id, metric)});
    }
    std::reverse(nights.begin(), nights.end());
    Baseline baseline = sift_nights(std::move(nights), comparison.threshold);
    track.history = std::move(baseline.history);
    track.standing = baseline.standing;
    const Past& before = *std::find_if(past.begin(), past.end(), [&](const Past& night) {
      return track.history.empty() || night.run == track.history.back().run;
    });
    explain(comparison, archive_.run(before.run), past_.whole(*before.figures), run_, result);
    comparison.evidence = track.history.size();
    if (!track.history.empty()) {
      if (metric == enqueue_metric) {
        std::vector<double> levels;
        for (const Night& night : track.history) levels.push_back(median(night.launches));
        widen_for_shared_cores(comparison, result, median(levels), policy_);
      }
      track.threshold = comparison.threshold;
      tracks.push_back(std::move(track));
      owners.emplace_back(comparisons.size(), &result);
    } else if (metric == time_metric && before.figures->clock != result.clock) {
      refuse_clocks(comparison, before.figures->clock, result.clock);
    } else {
      comparison.verdict = Verdict::added;
    }
    comparisons.push_back(std::move(comparison));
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
      known->second = std::any_of(results.begin(), results.end(), [&](const Result& each) {
        return each.source == source &&
               tonight_.contains(series_key(each, archive_.decisions().renames));
      });
    }
    return known->second;
  }

  void add_vanished() {
    const Selector selector(run_.selection);
    for (const auto& series : archive_.series()) {
      const SeriesKey& key = series.first;
      const auto entry = tonight_.contains(key) ? std::nullopt : past_.last_seen(key);
      if (!entry) continue;
      Result last = read_result(database_, entry->result);
      last.definition.name = key.first;
      const Run& earlier = archive_.run(entry->run);
      if (should_have_run(selector, run_, earlier, last) &&
          is_tonights_source(earlier, last.source)) {
        const char* advice = std::any_of(run_.faults.begin(), run_.faults.end(), is_shard_fault)
                                 ? "this run lacks a shard"
                                 : "see `kerf accept`, with --rename if it has a new name";
        comparisons.push_back(missing_comparison(
            last, fmt::format("last seen in run {}; {}", entry->run, advice), policy_));
      }
    }
  }

  Database& database_;
  const Archive& archive_;
  const Run& run_;
  const Policy& policy_;
  PastNights past_;
  std::vector<Result> results_;
  std::map<SeriesKey, std::vector<const Result*>> tonight_;
  std::map<std::pair<RunId, std::string>, bool> shares_a_case_;
  Groups groups_;
};

}  // namespace

NightVerdicts judge_against_history(Database& database, const Archive& archive, const Run& run,
                                    const Policy& policy) {
  Docket docket(database, archive, run, policy);
  const std::vector<Finding> findings = judge_night(docket.tracks);
  Flags flags;
  for (std::size_t index = 0; index < findings.size(); ++index) {
    Comparison& comparison = docket.comparisons[docket.owners[index].first];
    conclude(comparison, *docket.owners[index].second, findings[index]);
    if (comparison.verdict == Verdict::improvement && archive.is_history(run)) {
      comparison.message = "accept it, or losing it again will not be flagged";
    }
    if (!comparison.is_red()) continue;
    if (docket.tracks[index].standing) comparison.message = "flagged before, and not accepted";
    const Flags::key_type key{comparison.result, comparison.metric};
    if (archive.is_history(run) && !archive.decisions().flags.contains(key)) {
      flags.emplace(key, findings[index].ratio);
    }
  }
  return {std::move(docket.comparisons), std::move(flags)};
}

Suspects results_to_confirm(Database& database, const Archive& archive, const Run& run,
                            const Policy& policy) {
  const Docket docket(database, archive, run, policy);
  Suspects results;
  for (const std::size_t track : tracks_to_confirm(docket.tracks)) {
    const Result& result = *docket.owners[track].second;
    results.emplace(subject(result), result.device.driver_version);
  }
  return results;
}

}  // namespace kerf
