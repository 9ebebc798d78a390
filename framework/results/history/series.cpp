#include "results/history/series.hpp"

#include <algorithm>

#include "base/shards.hpp"

namespace kerf {

namespace {

std::optional<std::string> next_name(const std::string& name, const Renames& renames) {
  if (const auto found = renames.find(name); found != renames.end()) return found->second;
  for (std::size_t end = 0; (end = name.find('/', end)) != std::string::npos;) {
    const auto found = renames.find(name.substr(0, ++end));
    if (found == renames.end()) continue;
    const auto& [from, to] = *found;
    // The new name may lie under the old one.
    if (!to.starts_with(from) || !(name + "/").starts_with(to)) return to + name.substr(end);
  }
  return std::nullopt;
}

}  // namespace

Renames read_renames(Database& database, const Policy& policy) {
  Renames renames = read_decisions(database).renames;
  renames.insert(policy.renames.begin(), policy.renames.end());
  return renames;
}

// Bounded, should a file hold a cycle.
std::string current_name(std::string case_name, const Renames& renames) {
  for (std::size_t step = 0; step < renames.size(); ++step) {
    auto next = next_name(case_name, renames);
    if (!next) break;
    case_name = std::move(*next);
  }
  return case_name;
}

SeriesKey series_key(const Result& result, const Renames& renames) {
  return {current_name(result.definition.name, renames), device_name(result.device.id)};
}

std::map<SeriesKey, std::vector<const Result*>> by_series(const std::vector<Result>& results,
                                                          const Renames& renames) {
  std::map<SeriesKey, std::vector<const Result*>> grouped;
  for (const Result& result : results) grouped[series_key(result, renames)].push_back(&result);
  return grouped;
}

std::optional<std::string> main_branch(const std::vector<Run>& runs,
                                       const std::optional<std::string>& given) {
  if (given) return given;
  std::map<std::optional<std::string>, std::size_t> counts;
  std::vector<std::optional<std::string>> branches;  // the first used leads, and so wins a tie
  std::optional<std::string> recorded;
  std::optional<std::string> established;  // well before any branch with a usual name was seen
  std::optional<std::string> nameless;     // for want of any other
  const auto is_usual = [](const std::optional<std::string>& branch) {
    return branch && is_usual_main_branch(*branch);
  };
  for (const Run& run : runs) {
    if (!run.in_history) continue;
    if (branch_of(run) != run.branch) {
      if (branch_of(run) != checkout::revisited) nameless = branch_of(run);
      continue;
    }
    if (counts[run.branch]++ == 0) branches.push_back(run.branch);
    if (!established && counts[run.branch] == 5 && std::ranges::none_of(branches, is_usual)) {
      established = run.branch;
    }
    if (const auto found = run.context.find(default_branch_key); found != run.context.end()) {
      recorded = found->second;
    }
  }
  if (branches.empty()) return nameless;
  if (recorded && counts.contains(recorded)) return recorded;
  const auto standing = [&](const std::optional<std::string>& branch) {
    return std::pair(is_usual(branch) || (branch && branch == established), counts[branch]);
  };
  return *std::ranges::max_element(branches, {}, standing);
}

bool is_history(const Run& run, const std::optional<std::string>& main) {
  const auto branch = branch_of(run);
  return run.complete && run.in_history && !run.withdrawn && (!branch || branch == main);
}

HistoryIndex::HistoryIndex(Database& database, const Policy& policy, RunId ending) {
  std::vector<StoredSeries> stored;
  database.read([&] {
    runs_ = read_runs(database);
    decisions_ = read_decisions(database);
    stored = read_stored_series(database);
  });
  decisions_.renames.insert(policy.renames.begin(), policy.renames.end());
  for (Run& each : runs_) each.complete |= each.id == ending;
  // A shard on a testbed of its own continues the runs that such shards were joined into.
  for (Run& shard : runs_) {
    if (!is_shard(shard)) continue;
    const auto joined = std::find_if(runs_.rbegin(), runs_.rend(), [&](const Run& each) {
      return each.testbed != shard.testbed && has_testbed_of(each, shard);
    });
    if (joined != runs_.rend()) shard.testbed = joined->testbed;
  }
  main_branch_ = main_branch(runs_, policy.main_branch);
  replaced_ = replaced_attempts(runs_);
  // A default branch that was renamed keeps its nights, unless the main branch is another.
  std::set<RunId> elsewhere;
  for (const Run& each : runs_) {
    const auto found = each.context.find(default_branch_key);
    if (found == each.context.end() || each.branch != found->second) continue;
    if (each.branch != main_branch_) {
      elsewhere.insert(each.id);
    } else {
      on_former_main_.merge(elsewhere);
    }
  }
  for (const Run& each : runs_) positions_.emplace(each.id, positions_.size());
  newest_up_to_.insert(positions_.begin(), positions_.end());
  std::size_t newest = 0;
  for (auto& entry : newest_up_to_) entry.second = newest = std::max(newest, entry.second);
  for (const StoredSeries& each : stored) series_[key_of(each)].push_back(each);
  // An accepted run that is withdrawn before a night has followed it would leave no baseline.
  std::erase_if(decisions_.acceptances, [&](const Acceptance& each) {
    const Run& accepted = run(each.run);
    return accepted.withdrawn_at &&
           std::ranges::none_of(std::span(runs_).subspan(position(each.run)),
                                [&](const Run& later) {
                                  return is_history(later) && later.testbed == accepted.testbed &&
                                         later.started_at < *accepted.withdrawn_at;
                                });
  });
  for (const Acceptance& each : decisions_.acceptances)
    accepted_.emplace(key_of(each), accepted_.size());
}

bool HistoryIndex::is_history(const Run& run) const {
  return !is_replaced(run) &&
         kerf::is_history(run, on_former_main_.contains(run.id) ? run.branch : main_branch_);
}

bool HistoryIndex::is_charted(const Run& run) const {
  return is_history(run) || (!is_replaced(run) && kerf::is_history(run, checkout::revisited));
}

bool HistoryIndex::is_flagged(ResultId result) const {
  const auto flag = decisions_.flags.lower_bound({result, ""});
  return flag != decisions_.flags.end() && flag->first.first == result;
}

std::vector<Entry> HistoryIndex::by_date(std::vector<Entry> entries) const {
  std::erase_if(entries, [&](const Entry& entry) { return !positions_.contains(entry.run); });
  const auto date = [&](const Entry& entry) { return position(entry.run); };
  if (!std::ranges::is_sorted(entries, {}, date)) std::ranges::stable_sort(entries, {}, date);
  return entries;
}

std::vector<Entry> HistoryIndex::recent_entries(Database& database, const SeriesKey& key,
                                                std::size_t count) const {
  const std::vector<StoredSeries>& names = series_.at(key);
  if (names.size() > 1 || names.front().flagged) return entries(database, key);
  std::vector<Entry> read = read_entries(database, names.front(), count);
  if (read.size() < count) return by_date(std::move(read));
  // Ids need not follow dates, so only what is newer than every run that may be unread is certain.
  const auto unread = newest_up_to_.find(read.front().run);
  if (unread == newest_up_to_.end()) return {};
  read = by_date(std::move(read));
  std::erase_if(read, [&](const Entry& entry) { return position(entry.run) <= unread->second; });
  return read;
}

std::vector<Entry> HistoryIndex::entries(Database& database, const SeriesKey& key, RunId from,
                                         std::optional<std::size_t> most) const {
  std::vector<Entry> all;
  for (const StoredSeries& stored : series_.at(key)) {
    const std::vector<Entry> own = read_first_entries(database, stored, from, most);
    all.insert(all.end(), own.begin(), own.end());
  }
  return by_date(std::move(all));
}

std::vector<const Acceptance*> HistoryIndex::acceptances(const SeriesKey& key,
                                                         const std::string& testbed) const {
  std::vector<const Acceptance*> found;
  const auto [first, last] = accepted_.equal_range(key);
  for (auto each = first; each != last; ++each) {
    const Acceptance& acceptance = decisions_.acceptances[each->second];
    if (run(acceptance.run).testbed == testbed) found.push_back(&acceptance);
  }
  std::ranges::stable_sort(found, {}, [&](const Acceptance* each) { return position(each->run); });
  return found;
}

const Acceptance* HistoryIndex::last_restart(const SeriesKey& key, const std::string& testbed,
                                             std::size_t end) const {
  const Acceptance* last = nullptr;
  for (const Acceptance* each : acceptances(key, testbed)) {
    if (each->restarts && position(each->run) < end) last = each;
  }
  return last;
}

}  // namespace kerf
