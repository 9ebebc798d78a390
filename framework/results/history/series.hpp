// Series: the results of a case on a device over time, joined across renames.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/policy.hpp"
#include "base/result.hpp"
#include "base/run.hpp"
#include "results/history/attempts.hpp"
#include "results/store/database.hpp"
#include "results/store/decisions.hpp"
#include "results/store/reader.hpp"
#include "results/store/series_entries.hpp"

namespace kerf {

using Renames = std::map<std::string, std::string>;
using SeriesKey = std::pair<std::string, std::string>;  // the case's current name, and the device's

// Those that were accepted, and the policy's.
Renames read_renames(Database& database, const Policy& policy);

std::string current_name(std::string case_name, const Renames& renames);
SeriesKey series_key(const Result& result, const Renames& renames);
std::map<SeriesKey, std::vector<const Result*>> by_series(const std::vector<Result>& results,
                                                          const Renames& renames);

// The branch whose runs are history: the one given; else the default branch that a run recorded;
// else the most used of main, master, trunk and develop, unless a branch with more runs had five
// before its first; else the most used of all, unless more runs have no branch.
std::optional<std::string> main_branch(const std::vector<Run>& runs,
                                       const std::optional<std::string>& given);

// Complete, neither a trial nor withdrawn, and on the main branch or none.
bool is_history(const Run& run, const std::optional<std::string>& main);

// All that a database knows of its series, short of their results.
class HistoryIndex {
 public:
  // It takes the run `ending` as complete, so that a run can be judged before others may join it.
  HistoryIndex(Database& database, const Policy& policy, RunId ending = 0);

  const std::vector<Run>& runs() const { return runs_; }
  const Run& run(RunId id) const { return runs_[position(id)]; }
  std::size_t position(RunId id) const { return positions_.at(id); }  // by date

  bool is_replaced(const Run& run) const { return replaced_.contains(run.id); }
  bool is_history(const Run& run) const;
  // An old commit that is measured again is no baseline, but has its place among the commits.
  bool is_charted(const Run& run) const;
  bool is_history_of(const Run& earlier, const Run& run) const {
    return earlier.testbed == run.testbed && is_history(earlier) &&
           !measure_one_commit(earlier, run) && position(earlier.id) < position(run.id);
  }
  const std::optional<std::string>& branch() const { return main_branch_; }

  // With what is stored under each of its names.
  const std::map<SeriesKey, std::vector<StoredSeries>>& series() const { return series_; }

  // The series of anything that has a `case_name` and a `device_name`.
  SeriesKey key_of(const auto& named) const {
    return {current_name(named.case_name, renames()), named.device_name};
  }
  const Renames& renames() const { return decisions_.renames; }

  // Oldest first, from the run id `from` on, and with `most` by reading only so many of each name.
  // Runs that began after the index was read are left out.
  std::vector<Entry> entries(Database& database, const SeriesKey& key, RunId from = 0,
                             std::optional<std::size_t> most = {}) const;

  // The end of them all, from reading about `count` entries: it may be shorter, or even empty. A
  // series with a flag comes whole, as a flag counts however old it is.
  std::vector<Entry> recent_entries(Database& database, const SeriesKey& key,
                                    std::size_t count) const;

  // Oldest run first.
  std::vector<const Acceptance*> acceptances(const SeriesKey& key,
                                             const std::string& testbed) const;
  // The last of them that restarted the baseline, with a run before the position `end`; or null.
  const Acceptance* last_restart(const SeriesKey& key, const std::string& testbed,
                                 std::size_t end = SIZE_MAX) const;

  const Decisions& decisions() const { return decisions_; }
  bool is_flagged(ResultId result) const;  // for any metric

 private:
  std::vector<Entry> by_date(std::vector<Entry> entries) const;

  std::vector<Run> runs_;
  std::unordered_map<RunId, std::size_t> positions_;
  std::optional<std::string> main_branch_;
  std::set<RunId> replaced_;
  std::set<RunId> on_former_main_;
  Decisions decisions_;
  std::map<RunId, std::size_t> newest_up_to_;  // the last position among the runs up to an id
  std::map<SeriesKey, std::vector<StoredSeries>> series_;
  std::multimap<SeriesKey, std::size_t> accepted_;  // positions in decisions_.acceptances
};

}  // namespace kerf
