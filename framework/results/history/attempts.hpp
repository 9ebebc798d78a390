// Runs that share a key: shards, the run that a merge made of them, and repeated attempts.
#pragma once

#include <set>
#include <vector>

#include "base/run.hpp"

namespace kerf {

inline bool is_shard(const Run& run) { return run.selection.shard.count > 1; }

// As `kerf merge` groups them.
bool are_one_night(const Run& left, const Run& right);

// Not so if a key was used again for another commit, or for the same whole run with no commit.
bool measure_one_commit(const Run& left, const Run& right);

// In all of these, `runs` are oldest first.

// As are_one_night, but a night's shards may each have a testbed of their own.
bool are_shards_of_one_night(const std::vector<Run>& runs, const Run& left, const Run& right);

// The run that a shard was left out of, or the finished attempt at an unfinished run; else `run`.
const Run& standing_for(const std::vector<Run>& runs, const Run& run);

// The attempts whose place a joined run or a better attempt has taken.
std::set<RunId> replaced_attempts(const std::vector<Run>& runs);

// `run` with the other shards of its night: of each, the newest that is not replaced.
std::vector<Run> with_other_shards(const std::vector<Run>& runs, const Run& run);

}  // namespace kerf
