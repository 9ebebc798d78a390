// Runs that share a key: shards, the run that they were joined into, and repeated attempts.
#pragma once

#include <set>
#include <vector>

#include "base/run.hpp"

namespace kerf {

inline bool is_shard(const Run& run) { return run.selection.shard.count > 1; }

// Runs that could be shards of one run, or attempts at it.
bool are_one_night(const Run& left, const Run& right);

// Not so if a key was used again for another commit, or for the same whole run with no commit.
bool measure_one_commit(const Run& left, const Run& right);

// In all of these, `runs` are oldest first.

// The run that a shard was left out of, or the finished attempt at an unfinished run; else `run`.
const Run& standing_for(const std::vector<Run>& runs, const Run& run);

// The attempts whose place a joined run or a better attempt has taken.
std::set<RunId> replaced_attempts(const std::vector<Run>& runs);

}  // namespace kerf
