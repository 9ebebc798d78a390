#include "gate/nightly_gate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "analysis/baseline.hpp"
#include "analysis/nightly.hpp"
#include "core/order_statistics.hpp"
#include "gate/counterpart.hpp"
#include "gate/judging.hpp"
#include "store/figure_table.hpp"

namespace kerf {
namespace {

// An earlier result, with the figures alone.
struct Past {
  RunId run;
  const Figures* figures;
};

// Gathers, for each result of a run, what the statistics need.
class Docket {
 public:
  Docket(Database& database, const Archive& archive, const Run& run, const Policy& policy)
      : database_(database),
        archive_(archive),
        run_(run),
        policy_(policy),
        figures_(database, FigureTable::Enqueue::wanted) {
    database.read([&] {
      results_ = read_results(database, run.id);
      tonight_ = by_series(results_, archive.decisions().renames);
      load_usual_baselines();
      for (const Result& result : results_) add(result);
      add_vanished();
    });
  }

  std::vector<Comparison> comparisons;
  std::vector<Track> tracks;
  std::vector<std::pair<std::size_t, const Result*>> owners;  // each track's comparison and result

 private:
  // The last acceptance that restarted the baseline, with this run or an earlier one.
  const Acceptance* acceptance_of(const SeriesKey& key) const {
    const Acceptance* last = nullptr;
    for (const Acceptance* each : archive_.acceptances(key, run_.testbed)) {
      if (each->restarts && archive_.position(each->run) <= archive_.position(run_.id)) last = each;
    }
    return last;
  }

  // Those of `all` that are history, newest first.
  std::vector<Entry> baseline_entries(const SeriesKey& key, const std::vector<Entry>& all) const {
    const Acceptance* accepted = acceptance_of(key);
    const std::size_t first = accepted != nullptr ? archive_.position(accepted->run) : 0;
    std::vector<Entry> entries;
    for (const Entry& entry : all) {
      if (archive_.position(entry.run) >= first &&
          archive_.is_history_of(archive_.run(entry.run), run_))
        entries.push_back(entry);
    }
    std::reverse(entries.begin(), entries.end());
    return entries;
  }

  // Most series need no more than these, so the gate does not slow down as the history grows.
  void load_usual_baselines() {
    constexpr std::size_t spare_nights = 10;  // tonight, trial runs and other branches
    std::vector<ResultId> results;
    for (const auto& [key, own] : tonight_) {
      const std::vector<Entry>& entries = recent_[key] = baseline_entries(
          key,
          archive_.recent_entries(database_, key, (history_nights + spare_nights) * own.size()));
      for (std::size_t at = 0; at < std::min(entries.size(), history_nights * own.size()); ++at)
        results.push_back(entries[at].result);
    }
    figures_.load(std::move(results));
  }

  std::vector<double> past_values(const Figures& figures, const std::string& metric) {
    if (metric == time_metric) return figures.times;
    if (metric == enqueue_metric) return figures.enqueue_times;
    return launch_values(whole(figures), metric);
  }

  // Of the series in hand.
  const Result& whole(const Figures& figures) {
    const auto [entry, added] = wholes_.try_emplace(figures.id);
    if (added) entry->second = read_result(database_, figures.id);
    return entry->second;
  }

  bool is_flagged(ResultId result, const std::string& metric) const {
    return archive_.decisions().flags.contains({result, metric});
  }

  // The ok results of earlier nights, newest first, until each metric has a full baseline. Nights
  // since the newest flag do not count towards it: they may be as slow, and only muted or unjudged.
  std::vector<Past> read_past(const Result& result, const SeriesKey& key,
                              const std::vector<std::string>& metrics) {
    auto [past, is_full] = past_among(recent_.at(key), result, key, metrics);
    if (is_full) return std::move(past);
    return past_among(baseline_entries(key, archive_.entries(database_, key)), result, key, metrics)
        .first;
  }

  std::pair<std::vector<Past>, bool> past_among(const std::vector<Entry>& entries,
                                                const Result& result, const SeriesKey& key,
                                                const std::vector<std::string>& metrics) {
    const auto has_flag = [&](ResultId id) {
      return std::any_of(metrics.begin(), metrics.end(),
                         [&](const std::string& metric) { return is_flagged(id, metric); });
    };
    const auto newest_flag = std::find_if(entries.begin(), entries.end(),
                                          [&](const Entry& each) { return has_flag(each.result); });
    const std::vector<const Result*>& rivals = tonight_.at(key);
    std::vector<const Figures*> candidates;
    std::vector<Past> past;
    std::size_t clean = 0;
    for (auto entry = entries.begin(); entry != entries.end() && clean < history_nights;) {
      const RunId run = entry->run;
      candidates.clear();
      for (; entry != entries.end() && entry->run == run; ++entry)
        candidates.push_back(&figures_.at(entry->result));
      const Figures* earlier = counterpart(candidates, result, rivals);
      if (earlier == nullptr || !earlier->ok) continue;
      past.push_back({run, earlier});
      if (!has_flag(earlier->id) && (newest_flag == entries.end() || entry > newest_flag)) ++clean;
    }
    return {std::move(past), clean == history_nights};
  }

  void add(const Result& result) {
    const SeriesKey key = series_key(result, archive_.decisions().renames);
    const auto metrics = judged_metrics(policy_, result);
    const std::vector<Past> past = read_past(result, key, metrics);
    wholes_.clear();
    Settled status =
        settle_by_status(past.empty() ? nullptr : &whole(*past.front().figures), result, policy_);
    if (!status.settled) {
      for (const std::string& metric : metrics) add_track(result, metric, past);
    } else if (status.comparison) {
      const Acceptance* accepted = acceptance_of(key);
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
    for (const Past& night : past) {
      if (metric == time_metric && night.figures->clock != result.clock) continue;
      std::vector<double> values = past_values(*night.figures, metric);
      if (!values.empty())
        nights.push_back({{night.run, std::move(values)}, is_flagged(night.figures->id, metric)});
    }
    std::reverse(nights.begin(), nights.end());
    Baseline baseline = sift_nights(std::move(nights), comparison.threshold);
    track.history = std::move(baseline.history);
    track.standing = baseline.standing;
    const Past& before = *std::find_if(past.begin(), past.end(), [&](const Past& night) {
      return track.history.empty() || night.run == track.history.back().run;
    });
    explain(comparison, archive_.run(before.run), whole(*before.figures), run_, result);
    comparison.evidence = track.history.size();
    if (!track.history.empty()) {
      std::vector<double> levels;
      for (const Night& night : track.history) levels.push_back(median(night.launches));
      widen_for_shared_cores(comparison, result, median(levels), policy_);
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

  // Its newest result in the history that was not skipped.
  std::optional<Entry> last_seen(const SeriesKey& key) {
    constexpr std::size_t usually_enough = 10;
    for (const bool all : {false, true}) {
      for (const Entry& entry :
           baseline_entries(key, all ? archive_.entries(database_, key)
                                     : archive_.recent_entries(database_, key, usually_enough))) {
        if (read_figures(database_, entry.result, false).status != Status::skipped) return entry;
      }
    }
    return std::nullopt;
  }

  void add_vanished() {
    const Selector selector(run_.selection);
    for (const auto& series : archive_.series()) {
      const SeriesKey& key = series.first;
      const auto entry = tonight_.contains(key) ? std::nullopt : last_seen(key);
      if (!entry) continue;
      Result last = read_result(database_, entry->result);
      last.definition.name = key.first;
      const Run& earlier = archive_.run(entry->run);
      if (should_have_run(selector, run_, earlier, last) &&
          is_tonights_source(earlier, last.source)) {
        comparisons.push_back(missing_comparison(
            last,
            fmt::format(
                "last seen in run {}; see `kerf accept`, with --rename if it has a new name",
                entry->run),
            policy_));
      }
    }
  }

  Database& database_;
  const Archive& archive_;
  const Run& run_;
  const Policy& policy_;
  FigureTable figures_;
  std::map<SeriesKey, std::vector<Entry>> recent_;
  std::map<ResultId, Result> wholes_;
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
