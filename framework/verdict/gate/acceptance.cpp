#include "verdict/gate/acceptance.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "base/error.hpp"
#include "base/program_cases.hpp"
#include "base/shards.hpp"
#include "results/store/pairs.hpp"
#include "verdict/gate/stored_night.hpp"
#include "verdict/statistics/nightly.hpp"

namespace kerf {
namespace {

std::set<SeriesKey> series_in_trouble(Database& database, const HistoryIndex& index, const Run& run,
                                      const Policy& policy) {
  std::set<SeriesKey> keys;
  for (const Comparison& each : judge_stored(database, index, run, policy).comparisons) {
    // A flag counts too: it may have been raised under a stricter threshold than today's.
    if (each.verdict == Verdict::regression || each.verdict == Verdict::missing ||
        index.decisions().flags.contains({each.result, each.metric})) {
      keys.insert(index.key_of(each));
    }
  }
  return keys;
}

// Whether a night between the two has asked for the same as `earlier`.
bool is_repeated(const HistoryIndex& index, const Run& earlier, const Run& run) {
  return std::ranges::any_of(index.runs(), [&](const Run& each) {
    return index.is_history_of(earlier, each) && index.is_history_of(each, run) &&
           each.selection == earlier.selection;
  });
}

// Whether `name` is the case `whole`, perhaps in another mode, or one of its kernels.
bool goes_with(Database& database, const HistoryIndex& index, const std::string& name,
               const std::string& whole) {
  for (const Case& mode :
       {Case(), in_cold_mode({}), in_sustained_mode({}), in_sustained_mode(in_cold_mode({}))}) {
    if (name == whole + mode.name) return true;
  }
  const auto series = index.series().lower_bound({name, ""});
  return series != index.series().end() && series->first.first == name &&
         std::ranges::any_of(index.entries(database, series->first, 0, 1), [&](const Entry& entry) {
           const auto its = whole_of(read_result(database, entry.result).definition);
           return its && current_name(*its, index.renames()) == whole;
         });
}

// A series to accept, with the flagged nights that this settles.
struct Chosen {
  Acceptance acceptance;
  std::vector<ResultId> settled;
  std::size_t first = 0;  // the positions of their runs
  std::size_t last = 0;
};

// For noise only the last flags count, as those before some nights without any had another cause.
// That may have been a real regression, since mended, which must not join the baseline.
Chosen flagged_among(const HistoryIndex& index, std::span<const Entry> entries, bool only_noise) {
  Chosen chosen;
  std::size_t unflagged = 0;
  for (const Entry& entry : entries) {
    if (!index.is_flagged(entry.result)) {
      ++unflagged;
      continue;
    }
    if (std::exchange(unflagged, 0) >= nights_to_last && only_noise) chosen.settled.clear();
    chosen.last = index.position(entry.run);
    if (chosen.settled.empty()) chosen.first = chosen.last;
    chosen.settled.push_back(entry.result);
  }
  return chosen;
}

// Likewise for a series whose flags had ended before the latest ones of another began.
void keep_latest_period(std::vector<Chosen>& chosen) {
  std::size_t last = 0;
  for (const Chosen& each : chosen) last = std::max(last, each.last);
  std::size_t first = last;
  for (const Chosen& each : chosen) {
    if (each.last == last) first = std::min(first, each.first);
  }
  std::erase_if(chosen, [&](const Chosen& each) { return each.last < first; });
}

}  // namespace

std::vector<Acceptance> accept_changes(Database& database, const HistoryIndex& index,
                                       const Run& run, const Selection& which, const Policy& policy,
                                       const AcceptanceNote& remark) {
  const Selector selector(which);
  const bool by_verdict = which.filter.empty() && !remark.only_noise;
  if (by_verdict && (!run.complete || std::ranges::any_of(run.faults, is_shard_fault))) {
    throw Error(
        "run {} lacks a shard or its end, whose cases would pass for removed; give a pattern",
        run.id);
  }
  const auto troubled =
      remark.only_noise ? std::set<SeriesKey>() : series_in_trouble(database, index, run, policy);

  std::vector<Acceptance> accepted;
  database.write([&] {
    std::vector<Chosen> chosen;
    for (const auto& series : index.series()) {
      const SeriesKey& key = series.first;
      if (by_verdict ? !troubled.contains(key) : !selector.wants(Case{key.first})) continue;
      std::vector<Entry> entries = index.entries(database, key);
      std::erase_if(entries, [&](const Entry& entry) {
        return entry.run != run.id && !index.is_history_of(index.run(entry.run), run);
      });
      if (entries.empty()) continue;
      const Entry& last = entries.back();
      // The cases of a plugin or a driver that did not load have not been removed.
      if (by_verdict && last.run != run.id && any_fails_run(run.faults)) continue;
      const Result result = read_result(database, last.result);
      const bool gives_no_baseline = last.run == run.id && is_broken(result.status);
      Chosen own = flagged_among(index, entries, remark.only_noise);
      if (!selector.wants(result.device) ||
          (remark.only_noise ? own.settled.empty() : gives_no_baseline))
        continue;
      // Another job's case would have no pin in `run`, and its next night could take any time.
      const bool is_other_jobs = !remark.only_noise && !troubled.contains(key) &&
                                 !read_build(database, result.id).empty() &&
                                 !is_repeated(index, index.run(last.run), run);
      own.acceptance = {key.first,          key.second,    is_other_jobs ? last.run : run.id,
                        !remark.only_noise, remark.reason, remark.made_at};
      chosen.push_back(std::move(own));
    }
    if (remark.only_noise) keep_latest_period(chosen);
    for (const Chosen& each : chosen) {
      store_acceptance(database, each.acceptance, each.settled);
      accepted.push_back(each.acceptance);
    }
  });
  if (!accepted.empty()) return accepted;
  if (remark.only_noise) throw Error("no such series has a flagged night up to run {}", run.id);
  if (by_verdict) {
    throw Error(
        "run {} has no regression or missing case to accept; to start a baseline afresh anyway, "
        "give a pattern of case names",
        run.id);
  }
  throw Error("no stored case on the chosen devices matches '{}' and is not broken in run {}",
              which.filter, run.id);
}

std::vector<std::pair<std::string, std::string>> accept_rename(Database& database,
                                                               const HistoryIndex& index,
                                                               const std::string& from,
                                                               const std::string& to,
                                                               const AcceptanceNote& remark) {
  if (to.empty() || from == to) throw Error("--rename needs a new name that differs from the old");
  std::set<std::string> names;
  for (const auto& series : index.series()) {
    const std::string& name = series.first.first;
    const bool is_new_already = to.starts_with(from + "/") && (name + "/").starts_with(to + "/");
    if ((name + "/").starts_with(from + "/") && !is_new_already) names.insert(name);
  }
  // `kerf ab` stores only the new name of a case that one side lacks.
  for (const auto& series : index.series()) {
    const std::string& name = series.first.first;
    const auto is_ab = [&](const Entry& entry) { return index.run(entry.run).kind == RunKind::ab; };
    if ((name + "/").starts_with(to + "/") &&
        std::ranges::all_of(index.entries(database, series.first), is_ab))
      names.insert(from + name.substr(to.size()));
  }
  if (names.contains(from)) {
    std::erase_if(names,
                  [&](const std::string& name) { return !goes_with(database, index, name, from); });
  }
  if (names.empty()) throw Error("no stored case is named '{0}' or '{0}/...'", from);
  std::vector<std::pair<std::string, std::string>> renamed;
  database.write([&] {
    for (const std::string& name : names) {
      renamed.emplace_back(name, to + name.substr(from.size()));
      store_rename(database, name, renamed.back().second, remark.reason, remark.made_at);
    }
  });
  return renamed;
}

}  // namespace kerf
