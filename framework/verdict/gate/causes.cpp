#include "verdict/gate/causes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/launch_values.hpp"
#include "base/text.hpp"
#include "verdict/gate/commit_range.hpp"
#include "verdict/gate/paired_gate.hpp"
#include "verdict/gate/unjudged_nights.hpp"
#include "verdict/statistics/paired.hpp"

namespace kerf {
namespace {

bool is_driver_setting(const std::string& key) {
  return key.starts_with("env.") &&
         std::ranges::none_of(
             split("_DIR _PATH VISIBLE_ DEVICE_ORD", ' '),
             [&](const std::string& part) { return key.find(part) != std::string::npos; });
}

bool has_other_driver(const Comparison& past) {
  return std::ranges::any_of(past.changes, [](const ContextChange& change) {
    return change.key == "driver_version" || change.key == "compiler" ||
           is_driver_setting(change.key);
  });
}

const MetricChange* moved_metric(const Comparison& each, const OwnMetric& metric) {
  const auto found = std::ranges::find(each.moved, metric.name, &MetricChange::name);
  return found == each.moved.end() ? nullptr : &*found;
}

bool has_new_neighbour(const Comparison& each) {
  const MetricChange* others = moved_metric(each, own::gpu_other_processes);
  return others != nullptr && others->after > others->before;
}

void add_remark(Comparison& each, const std::string& remark) {
  if (!remark.empty()) each.message += (each.message.empty() ? "" : "; ") + remark;
}

void remark_on_card(Comparison& each) {
  if (has_new_neighbour(each)) add_remark(each, "another process was using the GPU");
  const MetricChange* clock = moved_metric(each, own::gpu_clock);
  // The note of a changed case lists all that moved.
  if (clock != nullptr && !each.has_changed())
    add_remark(each, fmt::format("the GPU's clock went from {:.0f} to {:.0f} MHz", clock->before,
                                 clock->after));
}

// As a factor by which it is worse, whichever way the metric runs.
double worsening(const Comparison& each) {
  const double ratio = each.ratio.value_or(1);
  return each.is_inverted() ? 1 / ratio : ratio;
}

// Judges one metric of one result.
class Witnesses {
 public:
  Witnesses(const Result& result, const Comparison& past, bool is_history)
      : past_(past),
        is_history_(is_history),
        sees_kernels_(result.context.contains("source_hash")) {}

  // Each of the two is null without pairs of that kind.
  Comparison verdict(const PairRecord& record, const Comparison* builds,
                     const Comparison* settings) const {
    if (is(builds, Verdict::regression)) return from_pairs(*builds, Cause::code);
    if (is(settings, Verdict::regression)) {
      Comparison slower = from_pairs(*settings, Cause::driver);
      slower.message = "tonight's build is faster under the driver's earlier settings";
      return slower;
    }
    const bool has_witness =
        record.state == PairState::same || (record.state == PairState::paired && builds != nullptr);
    const double by_code = builds != nullptr ? worsening(*builds) : 1;
    const bool was_slow = past_.verdict == Verdict::regression || past_.suspect;
    if (!has_witness || past_.verdict == Verdict::missing) return by_history(record.note);
    if (was_slow && by_code > 1 + past_.threshold) return past_;
    if (const std::string doubt = was_slow ? doubt_about(record, builds) : ""; !doubt.empty())
      return by_history(doubt);
    Comparison level = builds != nullptr ? from_pairs(*builds, is(builds, Verdict::improvement)
                                                                   ? std::optional(Cause::code)
                                                                   : std::nullopt)
                                         : past_;
    if (!was_slow) {
      if (builds == nullptr && past_.metric == time_metric && past_.ratio)
        level.message = "the build is the pinned one, so it needs no pairs";
      return level;
    }
    // The old build is then within its own history.
    if (builds != nullptr && worsening(past_) / by_code <= 1 + past_.threshold) return level;
    return slow_on_both_sides(std::move(level), builds != nullptr,
                              settings != nullptr && worsening(*settings) <= 1 + past_.threshold);
  }

 private:
  static bool is(const Comparison* each, Verdict verdict) {
    return each != nullptr && each->verdict == verdict;
  }

  Comparison by_history(const std::string& reason) const {
    Comparison alone = past_;
    if (past_.metric == time_metric && !reason.empty())
      add_remark(alone, "history judges, as " + reason);
    return alone;
  }

  // Why a level old build does not clear the code of what history has found; empty if it does.
  std::string doubt_about(const PairRecord& record, const Comparison* builds) const {
    if (!record.note.empty()) return record.note;
    const double slowdown = worsening(past_);
    if (builds != nullptr && builds->evidence < fewest_pairs && !builds->is_inverted() &&
        builds->ratio_high.value_or(slowdown) >= slowdown)
      return "the pairs are too few to clear the build";
    // A program that loads its kernels by itself gives both sides tonight's.
    if (!sees_kernels_ && slowdown > gross_slowdown && !has_new_neighbour(past_))
      return "kerf cannot see which files the case reads";
    return "";
  }

  Comparison from_pairs(Comparison paired, std::optional<Cause> cause) const {
    paired.cause = cause;
    paired.base_result = past_.base_result;
    paired.changes = past_.changes;
    paired.moved = past_.moved;
    return paired;
  }

  Comparison slow_on_both_sides(Comparison level, bool has_pairs, bool clears_settings) const {
    const char* code =
        has_pairs ? "the old build is as slow tonight" : "the build is the pinned one";
    Comparison red = past_;
    red.verdict = Verdict::regression;
    red.suspect = false;
    // The settings are paired only under one driver version.
    if (has_other_driver(past_) && !clears_settings) {
      red.cause = Cause::driver;
      red.message = fmt::format("{}, and the driver or its settings have changed", code);
      return red;
    }
    if (is_history_ && past_.slow_nights >= lasting_nights && !has_new_neighbour(past_)) {
      red.cause = Cause::machine;
      red.message = fmt::format("{}, but it has been slow for {} nights", code, past_.slow_nights);
      return red;
    }
    if (!has_pairs) level.verdict = Verdict::inconclusive;
    level.suspect = false;
    level.cause = Cause::machine;
    level.message =
        fmt::format("{:.0f}% slower than its history, but {}", 100 * (worsening(past_) - 1), code);
    return level;
  }

  const Comparison& past_;
  bool is_history_;
  bool sees_kernels_;
};

const Comparison* of_metric(const std::vector<Comparison>& comparisons, const std::string& metric) {
  const auto found = std::ranges::find(comparisons, metric, &Comparison::metric);
  return found == comparisons.end() ? nullptr : &*found;
}

bool is_accepted_with(const HistoryIndex& index, const Run& run, const Result& result) {
  const SeriesKey key = series_key(result, index.decisions().renames);
  return std::ranges::count(index.acceptances(key, run.testbed), run.id, &Acceptance::run) > 0;
}

// `own` are history's verdicts on one result.
void hear_pairs(std::vector<Comparison>& own, const Result& result, PairRecords records,
                const Policy& policy, bool is_history) {
  const std::vector<Comparison> builds = judge_record(result, records[OldSide::build], policy);
  const std::vector<Comparison> settings = judge_record(result, records[OldSide::settings], policy);
  for (const Comparison& paired : builds) {
    if (of_metric(own, paired.metric) == nullptr &&
        records[OldSide::build].state == PairState::paired)
      own.push_back({.metric = paired.metric});
  }
  for (Comparison& each : own) {
    each = Witnesses(result, each, is_history)
               .verdict(records[OldSide::build], of_metric(builds, each.metric),
                        of_metric(settings, each.metric));
  }
}

}  // namespace

Context driver_settings(const Context& context) {
  Context settings = context;
  std::erase_if(settings, [](const auto& entry) { return !is_driver_setting(entry.first); });
  return settings;
}

NightVerdicts judge_run(Database& database, const HistoryIndex& index, const Run& run,
                        const Policy& policy) {
  const NightVerdicts past = judge_against_history(database, index, run, policy);
  NightVerdicts night{.flags = past.flags};
  const bool is_history = index.is_history(run);
  database.read([&] {
    std::optional<Pins> pins;
    // History alone would flag an earlier slow night that its pairs have put down to the machine.
    std::erase_if(night.flags, [&](const auto& flag) {
      return !read_pair_records(database, flag.first.first).empty();
    });
    for (auto first = past.comparisons.begin(), last = first; first != past.comparisons.end();
         first = last) {
      const ResultId id = first->result;
      last = std::find_if(first, past.comparisons.end(),
                          [&](const Comparison& each) { return each.result != id; });
      std::vector<Comparison> own(first, last);
      const PairRecords records = read_pair_records(database, id);
      const bool has_work = !records.empty() || std::ranges::any_of(own, &Comparison::is_red);
      const Result result = has_work ? read_result(database, id) : Result();
      if (!records.empty() && result.status == Status::ok && !is_accepted_with(index, run, result))
        hear_pairs(own, result, records, policy, is_history);
      for (Comparison& each : own) {
        remark_on_card(each);
        const Flags::key_type key{id, each.metric};
        if (each.is_red() && !pins) pins.emplace(database, index);
        if (each.is_red())
          add_commit_range(database, index, run, result, pins->of(result, run), each);
        if (is_history && each.is_red() && !index.decisions().flags.contains(key))
          night.flags.emplace(key, worsening(each));
        night.comparisons.push_back(std::move(each));
      }
    }
  });
  return night;
}

}  // namespace kerf
