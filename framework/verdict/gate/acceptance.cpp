#include "verdict/gate/acceptance.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include "base/error.hpp"
#include "base/shards.hpp"
#include "results/history/attempts.hpp"
#include "verdict/gate/causes.hpp"

namespace kerf {
namespace {

std::set<SeriesKey> series_in_trouble(Database& database, const HistoryIndex& index, const Run& run,
                                      const Policy& policy) {
  std::set<SeriesKey> keys;
  for (const Comparison& each : judge_run(database, index, run, policy).comparisons) {
    // A flag counts too: it may have been raised under a stricter threshold than today's.
    if (each.verdict == Verdict::regression || each.verdict == Verdict::missing ||
        index.decisions().flags.contains({each.result, each.metric})) {
      keys.emplace(current_name(each.case_name, index.decisions().renames), each.device_name);
    }
  }
  return keys;
}

bool lacks_a_shard(const Run& run) {
  return !run.complete || std::ranges::any_of(run.faults, is_shard_fault);
}

// The shard that measured a series. For one that has vanished it is the first in the testbed that
// should have, so that it holds for all.
const Run& shard_of(const SeriesKey& key, const std::vector<Entry>& entries,
                    const std::vector<Run>& shards, const HistoryIndex& index) {
  for (const Run& shard : shards) {
    const auto is_its = [&](const Entry& entry) { return entry.run == shard.id; };
    if (std::ranges::any_of(entries, is_its)) return shard;
  }
  const auto owner = std::ranges::find_if(shards, [&](const Run& shard) {
    return Selector({.shard = shard.selection.shard}).in_shard(Case{key.first});
  });
  return *std::ranges::min_element(shards, {}, [&](const Run& shard) {
    return std::pair(owner != shards.end() && shard.testbed != owner->testbed,
                     index.position(shard.id));
  });
}

}  // namespace

std::vector<SeriesKey> accept_changes(Database& database, const HistoryIndex& index, const Run& run,
                                      const Selection& which, const Policy& policy,
                                      const AcceptanceNote& remark) {
  const Selector selector(which);
  const bool by_verdict = which.filter.empty() && !remark.only_noise;
  std::set<SeriesKey> troubled;
  const std::vector<Run> shards = with_other_shards(index.runs(), run);
  if (by_verdict && std::ranges::any_of(shards, lacks_a_shard)) {
    throw Error(
        "run {} lacks a shard or its end, whose cases would pass for removed; give a pattern",
        run.id);
  }
  for (const Run& shard : shards) {
    if (by_verdict) troubled.merge(series_in_trouble(database, index, shard, policy));
  }
  std::set<ResultId> flagged;
  for (const auto& flag : index.decisions().flags) flagged.insert(flag.first.first);

  std::vector<SeriesKey> accepted;
  database.write([&] {
    for (const auto& series : index.series()) {
      const SeriesKey& key = series.first;
      if (by_verdict ? !troubled.contains(key) : !selector.wants(Case{key.first})) continue;
      const std::vector<Entry> entries = index.entries(database, key);
      const Run& shard = shard_of(key, entries, shards, index);
      std::optional<Entry> last;
      std::vector<ResultId> settled;
      for (const Entry& entry : entries) {
        if (entry.run != shard.id && !index.is_history_of(index.run(entry.run), shard)) continue;
        last = entry;
        if (flagged.contains(entry.result)) settled.push_back(entry.result);
      }
      if (!last) continue;
      const Result result = read_result(database, last->result);
      const bool gives_no_baseline = last->run == shard.id && is_broken(result.status);
      if (!selector.wants(result.device) ||
          (remark.only_noise ? settled.empty() : gives_no_baseline))
        continue;
      store_acceptance(
          database,
          {key.first, key.second, shard.id, !remark.only_noise, remark.reason, remark.made_at},
          settled);
      accepted.push_back(key);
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
  if (names.contains(from)) names = {from};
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
