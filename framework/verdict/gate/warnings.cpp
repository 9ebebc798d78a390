#include "verdict/gate/warnings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>

#include "base/error.hpp"
#include "base/text.hpp"
#include "results/history/past_nights.hpp"
#include "verdict/gate/causes.hpp"
#include "verdict/gate/stored_night.hpp"

namespace kerf {
namespace {

bool is_other_night(const Run& other, const Run& run) {
  return other.kind != RunKind::ab && other.complete && other.id != run.id &&
         (other.key != run.key ||
          (other.testbed == run.testbed && !measure_one_commit(other, run)));
}

bool has_history(const HistoryIndex& index, const Run& run) {
  return std::ranges::any_of(index.runs(),
                             [&](const Run& each) { return index.is_history_of(each, run); });
}

bool lacks_main_branch(const HistoryIndex& index) {
  return index.branch() && std::ranges::none_of(index.runs(), [&](const Run& each) {
           return branch_of(each) == index.branch();
         });
}

std::span<const Run> runs_before(const HistoryIndex& index, const Run& run) {
  return std::span(index.runs()).first(index.position(run.id));
}

// The factor by which a time looks far slower although it passes; else 0.
double open_slowdown(const Comparison& each) {
  if (each.verdict == Verdict::regression || each.metric != time_metric || each.muted || each.cause)
    return 0;
  if (each.ratio > std::max(2.0, 1 + each.threshold)) return each.ratio.value_or(0);
  return each.over_fastest > std::max(gross_slowdown, 1 + each.threshold) ? each.over_fastest : 0;
}

void warn_of_reused_key(const HistoryIndex& index, const Run& run, bool has_new_cases,
                        const Observer& observer) {
  for (const Run& other : index.runs()) {
    if (!are_one_night(other, run) || other.id == run.id) continue;
    if (!measure_one_commit(other, run)) {
      return observer.warn(fmt::format(
          "run {} has the key '{}' too; give each night its own --run-key", other.id, run.key));
    }
    // With one commit and a baseline, it is an ordinary retry.
    if (other.complete && index.is_replaced(other) && (has_new_cases || !run.commit)) {
      return observer.warn(fmt::format(
          "run {} has the key '{}' too, so it counts as an attempt at this night, and not as "
          "history; give each night its own --run-key",
          other.id, run.key));
    }
  }
}

void warn_of_no_history(const HistoryIndex& index, const Run& run, const Observer& observer) {
  const std::span<const Run> earlier = runs_before(index, run);
  const auto last = std::find_if(earlier.rbegin(), earlier.rend(),
                                 [&](const Run& each) { return is_other_night(each, run); });
  if (last == earlier.rend() || has_history(index, run)) return;
  observer.warn(fmt::format(
      "nothing is compared, as no earlier run counts as history: run {} {}", last->id,
      last->testbed != run.testbed
          ? fmt::format("has the testbed '{}', and this one '{}'", last->testbed, run.testbed)
      : last->withdrawn   ? "is withdrawn"
      : !last->in_history ? "was made with --no-history or --check"
                          : "is not on the main branch, or was replaced"));
}

// As after the main branch was renamed.
void warn_of_idle_main_branch(const HistoryIndex& index, const Run& run, const Observer& observer) {
  constexpr std::size_t too_many = 5;
  if (index.is_history(run) || !run.in_history || !branch_of(run)) return;
  std::set<std::string> nights;
  for (const Run& each : runs_before(index, run)) {
    if (!is_other_night(each, run) || !each.in_history || each.testbed != run.testbed) continue;
    if (branch_of(each) == branch_of(run)) {
      nights.insert(each.key);
    } else {
      nights.clear();
    }
  }
  if (nights.size() < too_many) return;
  observer.warn(fmt::format(
      "the last {} runs were on '{}', and so stay out of the history; if that is the main branch "
      "now, say so with --main-branch or in the policy",
      nights.size() + 1, *branch_of(run)));
}

// An import names its devices in full, so it never misses one. But a device that ends where
// another begins with the same case may be one machine under two names.
void warn_of_renamed_devices(Database& database, const HistoryIndex& index, const Run& run,
                             std::span<const Comparison> comparisons, const Observer& observer) {
  std::set<std::string> present;
  for (const Comparison& each : comparisons) present.insert(each.device_name);
  const PastNights past(database, index, run);
  std::set<std::pair<std::string, std::string>> told;
  for (const Comparison& each : comparisons) {
    if (each.metric != time_metric || each.result == 0) continue;
    const SeriesKey key = index.key_of(each);
    for (auto other = index.series().lower_bound({key.first, ""});
         other != index.series().end() && other->first.first == key.first; ++other) {
      const std::string& device = other->first.second;
      if (present.contains(device) || told.contains({device, key.second})) continue;
      const auto last = past.last_seen(other->first);
      if (!last) continue;
      const std::vector<Entry> first = past.first_entries(key);
      if (!first.empty() && index.position(first.front().run) <= index.position(last->run))
        continue;
      told.emplace(device, key.second);
      observer.warn(fmt::format(
          "the results on '{}' are not held against those on '{}', which end with run {}; if it is "
          "one machine, import with --device {}, and if that one is retired, run `kerf accept . "
          "--device {} --reason retired`",
          key.second, device, last->run, shell_word(device), shell_word(device)));
    }
  }
}

void warn_of_open_verdicts(std::span<const Comparison> comparisons, const Observer& observer) {
  const auto by_machine = std::ranges::count_if(comparisons, &Comparison::is_slowed_by_machine);
  if (by_machine > 0) {
    observer.warn(fmt::format(
        "{} ran slower than on earlier nights, but not through a change of the build; that passes "
        "until it has lasted for {} nights",
        counted(by_machine, "case"), lasting_nights));
  }
  const auto worst = std::ranges::max_element(comparisons, {}, open_slowdown);
  if (worst == comparisons.end() || open_slowdown(*worst) == 0) return;
  const auto others = std::ranges::count_if(comparisons, open_slowdown) - 1;
  observer.warn(fmt::format(
      "{} on {} took {:.1f} times as long as it has before, and passes only because its times vary "
      "so much{}; see `kerf history`",
      worst->case_name, worst->device_name, open_slowdown(*worst),
      others > 0 ? fmt::format(", as with {}", counted(others, "other case")) : ""));
}

// A misspelt metric would leave a gate other than its owner believes.
void warn_of_idle_rules(const Policy& policy, std::span<const Comparison> comparisons,
                        const Observer& observer) {
  std::set<std::string> known{"", time_metric, enqueue_metric};
  bool judged = false;
  for (const Comparison& each : comparisons) {
    known.insert(each.metric);
    if (const OwnMetric* kind = find_own_metric(each.metric)) known.emplace(kind->name);
    judged = judged || each.ratio;
  }
  for (const Rule& rule : policy.rules) {
    if (judged && known.insert(rule.metric).second) {
      observer.warn(
          fmt::format("the policy names the metric '{}', which no case that it applies to has here",
                      rule.metric));
    }
  }
}

// A shard, which may have a database of its own, cannot tell.
void warn_of_unmatched_rules(Database& database, const Run& run, const Policy& policy,
                             const Observer& observer) {
  constexpr std::size_t drivers_at_once = 8;
  if (policy.rules.empty() || is_shard(run)) return;
  const Renames renames = read_renames(database, policy);
  const std::vector<StoredSeries> all = read_stored_series(database);
  std::map<std::string, std::vector<Device>> devices;
  for (const StoredSeries& series : all) {
    const auto [known, fresh] = devices.try_emplace(series.device_name);
    if (!fresh) continue;
    for (const Entry& entry : read_entries(database, series, drivers_at_once))
      known->second.push_back(read_result(database, entry.result).device);
  }
  std::size_t number = 0;
  for (const Rule& rule : policy.rules) {
    ++number;
    const auto has_case = [&](const StoredSeries& series) {
      return !rule.cases || rule.cases(current_name(series.case_name, renames));
    };
    const auto has_both = [&](const StoredSeries& series) {
      return has_case(series) &&
             std::ranges::any_of(devices.at(series.device_name),
                                 [&](const Device& each) { return matches(each, rule.device); });
    };
    if (std::ranges::any_of(all, has_both)) continue;
    observer.warn(fmt::format(
        "rule {} of the policy has no effect, as its `{}` matches nothing in {}", number,
        std::ranges::any_of(all, has_case) ? "device" : "case", database.path()));
  }
}

}  // namespace

void require_main_branch(const HistoryIndex& index, const Run& run) {
  const auto is_shut_out = [&](const Run& each) {
    return is_other_night(each, run) && each.in_history && each.branch;
  };
  if (!lacks_main_branch(index) || has_history(index, run)) return;
  const auto other = std::ranges::find_if(index.runs(), is_shut_out);
  if (other == index.runs().end()) return;
  throw Error(
      "no run is on the main branch '{}', so there is no history, though run {} is on '{}'; check "
      "--main-branch and the policy",
      *index.branch(), other->id, *other->branch);
}

void warn_of_hidden_history(Database& database, const HistoryIndex& index, const Run& run,
                            std::span<const Comparison> comparisons, const Observer& observer) {
  if (lacks_main_branch(index)) {
    observer.warn(fmt::format(
        "no run is on the main branch '{}'; check --main-branch and the policy", *index.branch()));
  }
  const bool has_new_cases = std::ranges::any_of(
      comparisons, [](const Comparison& each) { return each.verdict == Verdict::added; });
  warn_of_reused_key(index, run, has_new_cases, observer);
  if (has_new_cases) warn_of_no_history(index, run, observer);
  warn_of_idle_main_branch(index, run, observer);
  if (run.kind == RunKind::imported)
    warn_of_renamed_devices(database, index, run, comparisons, observer);
}

void refuse_if_all_skipped(std::span<const Result> results, std::vector<std::string> required) {
  required.insert(required.begin(), "");  // matches every device
  for (const std::string& text : required) {
    const Result* skipped = nullptr;
    bool measured = false;
    for (const Result& result : results) {
      if (!matches(result.device, text)) continue;
      measured = measured || result.status != Status::skipped;
      if (skipped == nullptr) skipped = &result;
    }
    if (measured || skipped == nullptr) continue;
    throw Error("every case was skipped{}, so nothing was measured; {}: {}",
                text.empty() ? "" : " on the required device", subject(*skipped), skipped->message);
  }
}

void warn_of_verdicts(Database& database, const Run& run, const Policy& policy,
                      std::span<const Comparison> comparisons, const Observer& observer) {
  warn_of_idle_rules(policy, comparisons, observer);
  warn_of_unmatched_rules(database, run, policy, observer);
  warn_of_open_verdicts(comparisons, observer);
}

void warn_of_other_red_runs(Database& database, const HistoryIndex& index, const Run& run,
                            std::span<const Comparison> comparisons, const Policy& policy,
                            const Observer& observer) {
  if (!index.is_history(run) || is_shard(run)) return;
  std::set<SeriesKey> judged;
  for (const Comparison& each : comparisons) judged.insert(index.key_of(each));
  const PastNights past(database, index, run);
  std::map<RunId, std::set<SeriesKey>> left_out;
  for (const auto& series : index.series()) {
    const auto last = judged.contains(series.first) ? std::nullopt : past.last_seen(series.first);
    if (last) left_out[last->run].insert(series.first);
  }
  for (const auto& [id, keys] : left_out) {
    for (const Comparison& each :
         judge_stored(database, index, index.run(id), policy).comparisons) {
      const bool is_sound = !each.is_red() && !each.is_lost() && open_slowdown(each) == 0;
      if (is_sound || !keys.contains(index.key_of(each))) continue;
      observer.warn(fmt::format(
          "this run leaves out {} on {}, which is slow or broken in its own newest run; see `kerf "
          "compare --run {}`",
          each.case_name, each.device_name, id));
      break;
    }
  }
}

}  // namespace kerf
