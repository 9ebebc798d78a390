#include "verdict/gate/stored_night.hpp"

#include <algorithm>
#include <cmath>

#include "base/comparison.hpp"
#include "base/order_statistics.hpp"
#include "base/shards.hpp"
#include "results/history/past_nights.hpp"
#include "verdict/gate/commit_range.hpp"
#include "verdict/gate/expected_cases.hpp"
#include "verdict/gate/sides.hpp"

namespace kerf {
namespace {

bool is_other_device_clock(Clock one, Clock other) {
  return one != other && is_device_time(one) && is_device_time(other);
}

class SnapshotReader {
 public:
  SnapshotReader(Database& database, const HistoryIndex& index, const Run& run,
                 const Policy& policy)
      : database_(database),
        index_(index),
        run_(run),
        policy_(policy),
        past_(database, index, run),
        moved_pins_(read_moved_pins(database)) {}

  // It refers to this reader, and needs the same open transaction.
  Snapshot read(const KeptBuilds& builds) {
    std::vector<Result> results = read_results(database_, run_.id);
    const auto tonight = by_series(results, index_.renames());
    Snapshot snapshot{.is_history = index_.is_history(run_),
                      .vanished = vanished(tonight),
                      .lacks_shard = std::ranges::any_of(run_.faults, is_shard_fault),
                      .flags = index_.decisions().flags,
                      .earlier = [this](ResultId id) -> const Measurement& { return earlier(id); }};
    past_.load(tonight);
    for (const Result& result : results)
      snapshot.cases.push_back(night_of(result, tonight.at(series_key(result, index_.renames()))));
    for (std::size_t at = 0; at < results.size(); ++at) {
      const ResultId id = results[at].id;
      if (builds.contains(id) && results[at].status == Status::ok)
        snapshot.cases[at].build = builds.at(id);
      snapshot.cases[at].tonight = {&run_, std::move(results[at]),
                                    read_pair_records(database_, id)};
    }
    return snapshot;
  }

 private:
  const Measurement& earlier(ResultId id) {
    const auto [entry, is_new] = earlier_.try_emplace(id);
    if (is_new)
      entry->second = {&index_.run(run_of_result(database_, id)), read_result(database_, id),
                       read_pair_records(database_, id)};
    return entry->second;
  }

  bool is_other_method(const Past& night, const Result& result) const {
    return is_other_device_clock(night.figures->clock, result.clock) ||
           method_of(index_.run(night.run)) != method_of(run_);
  }

  // A series goes on across a change in how kerf measures, unless that can be why its time has
  // moved.
  bool has_moved_by_method(std::span<const Past> past, const Result& result) {
    const auto other = std::find_if(past.rbegin(), past.rend(), [&](const Past& night) {
      return is_other_method(night, result);
    });
    if (other == past.rend() || !other->figures->time_ns) return false;
    const Figures* next = other == past.rbegin() ? nullptr : other[-1].figures;
    const double before = *other->figures->time_ns;
    const double change =
        (next == nullptr ? time_on(result.clock, medians_of(result)) : next->time_ns).value_or(0) /
        before;
    if (is_other_device_clock(other->figures->clock, result.clock)) {
      // Events read a little longer than a driver's records: up to five times, for an empty kernel.
      const double events_over_records = result.clock == Clock::device ? change : 1 / change;
      return events_over_records > 1.01 && events_over_records < 6;
    }
    // Busy time and untraced wall times only shorten a figure. Drawn placements can lengthen it,
    // but then the earlier one is among those that they give.
    constexpr double same = 1.02;
    if (change < 1 / same)
      return result.device.type == DeviceType::gpu ||
             find_metric(result, std::string(own::command_sum.name)) != nullptr;
    const std::vector<double> launches =
        next == nullptr ? launch_times(result) : past_.launches(*next, time_metric);
    return change > same && has_drawn_placements(result) &&
           std::ranges::any_of(launches, [&](double each) { return each < same * before; });
  }

  CaseNight night_of(const Result& result, const PastNights::Rivals& rivals) {
    const SeriesKey key = series_key(result, index_.renames());
    CaseNight night{.accepted = past_.acceptance_of(key)};
    std::size_t noise_end = 0;
    for (const Acceptance* each : index_.acceptances(key, run_.testbed)) {
      night.is_accepted |= each->run == run_.id;
      if (!each->restarts) noise_end = index_.position(each->run) + 1;
    }
    const auto [past, origin] = past_.nights_before(result, key, rivals);
    if (past.empty() || past.back().superseded) return night;
    night.last = past.back().figures->id;
    const auto is_alike = [&](const Past& each) {
      return each.figures->clock == result.clock ||
             is_other_device_clock(each.figures->clock, result.clock);
    };
    if (origin && !is_alike(*origin)) night.on_other_clock = origin->figures->id;
    night.has_had_other_driver = std::ranges::any_of(past, [&](const Past& each) {
      return !each.superseded && each.figures->driver_version != result.device.driver_version;
    });
    const bool has_moved = has_moved_by_method(past, result);
    for (const std::string& metric : judged_metrics(policy_, result)) {
      PastValues& values = night.past[metric];
      values.nights.reserve(past.size());
      const Metric* own = find_metric(result, metric);
      const auto unit =
          own != nullptr && is_figure(result, *own) ? std::optional(own->unit) : std::nullopt;
      for (const Past& each : past) {
        // On a GPU, each method has had its own cost of enqueueing.
        const bool is_apart = is_other_method(each, result);
        if (metric == time_metric
                ? !is_alike(each) || (is_apart && has_moved)
                : metric == enqueue_metric && is_apart && result.device.type == DeviceType::gpu)
          continue;
        const bool with_launches =
            past.size() < history_nights && values.nights.size() < long_history;
        std::optional<Night> read = read_night(each, metric, unit, with_launches);
        if (!read) continue;
        read->is_settled = !read->flagged && index_.position(each.run) < noise_end;
        if (moved_pins_.contains(each.figures->id)) follow_pairs(values, each.figures->id, metric);
        values.nights.push_back(std::move(*read));
        values.results.push_back(each.figures->id);
      }
    }
    return night;
  }

  // Pairs have shown by how much a new pin differs from the last. The earlier nights are moved by
  // as much, so that they go on telling the noise, and the base is the pin's time at once.
  void follow_pairs(PastValues& past, ResultId pin, const std::string& metric) {
    PairRecord record = read_pair_records(database_, pin)[OldSide::build];
    const std::vector<double>& log_ratios = record.metrics[metric].log_ratios;
    if (record.state != PairState::paired || log_ratios.empty() || past.nights.empty()) return;
    const double ratio = std::exp(median(log_ratios));
    // An old side that had gone wrong was replaced, and its pairs tell nothing.
    const double before = past.nights.back().value;
    const double own = median(measured_values(earlier(pin).result, metric));
    if (std::abs(std::log(own / before / ratio)) >
        std::max(std::log(gross_slowdown), std::abs(std::log(own / before))))
      return;
    for (Night& night : past.nights) {
      night.value *= ratio;
      for (double& launch : night.launches) launch *= ratio;
    }
  }

  // Such a night is never the machine's doing, whatever was accepted as noise.
  bool has_slower_pairs(const Measurement& night, const std::string& metric) const {
    return std::ranges::any_of(night.pairs, [&](const auto& entry) {
      return std::ranges::any_of(
          judge_record(night.result, entry.second, policy_), [&](const Comparison& each) {
            return each.metric == metric && each.verdict == Verdict::regression;
          });
    });
  }

  // None if it lacks the metric, or has it in another unit than the one given.
  std::optional<Night> read_night(const Past& past, const std::string& metric,
                                  const std::optional<std::string>& unit, bool with_launches) {
    const ResultId id = past.figures->id;
    Night night{.run = past.run,
                .flagged = index_.decisions().flags.contains({id, metric}),
                .superseded = past.superseded,
                .is_noise = index_.decisions().noise.contains({id, metric})};
    if (night.is_noise && has_slower_pairs(earlier(id), metric)) {
      night.is_noise = false;
      night.flagged = true;
    }
    const bool is_counter = metric != time_metric && metric != enqueue_metric;
    if (is_counter || with_launches) night.launches = past_.launches(*past.figures, metric, unit);
    const auto value = metric == time_metric ? past.figures->time_ns : past.figures->enqueue_ns;
    if (is_counter ? night.launches.empty() : !value) return std::nullopt;
    night.value = is_counter ? median(night.launches) : *value;
    night.confirmed = night.flagged &&
                      read_pair_records(database_, id)[OldSide::build].state == PairState::paired;
    return night;
  }

  std::vector<Measurement> vanished(const std::map<SeriesKey, PastNights::Rivals>& tonight) {
    const Selector selector(run_.selection);
    std::map<RunId, std::vector<Result>> of_runs;
    std::vector<Measurement> all;
    for (const auto& series : index_.series()) {
      const auto entry =
          tonight.contains(series.first) ? std::nullopt : past_.last_seen(series.first);
      if (!entry) continue;
      Result last = read_result(database_, entry->result);
      last.definition.name = series.first.first;
      const Run& then = index_.run(entry->run);
      const auto its_results = [&]() -> std::span<const Result> {
        const auto [known, is_new] = of_runs.try_emplace(then.id);
        if (is_new) known->second = read_results(database_, then.id);
        return known->second;
      };
      if (should_have_run(selector, run_, then, last) && then.kind == run_.kind &&
          claim_on_source(run_, tonight, last, its_results, index_.renames()) ==
              SourceClaim::asked_for)
        all.push_back({&then, std::move(last)});
    }
    return all;
  }

  Database& database_;
  const HistoryIndex& index_;
  const Run& run_;
  const Policy& policy_;
  PastNights past_;
  std::set<ResultId> moved_pins_;
  std::map<ResultId, Measurement> earlier_;
};

}  // namespace

Judgement judge_stored(Database& database, const HistoryIndex& index, const Run& run,
                       const Policy& policy, const KeptBuilds& builds) {
  Judgement judgement;
  database.read([&] {
    SnapshotReader reader(database, index, run, policy);
    judgement = judge(reader.read(builds), policy);
    add_commit_ranges(database, index, run, judgement.comparisons);
  });
  return judgement;
}

void store_judgement(Database& database, const Judgement& judgement) {
  database.write([&] {
    store_flags(database, judgement.flags);
    for (const PinnedBuild& each : judgement.builds)
      store_build(database, each.result, each.hash, each.move);
  });
}

}  // namespace kerf
