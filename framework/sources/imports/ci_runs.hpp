// Tells which imported files are parts of one CI run, as when a job runs several executables.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/run.hpp"
#include "sources/imports/dates.hpp"

namespace kerf {

// The hash under a key such as GIT_COMMIT_HASH, git_sha or commit. None if such keys disagree.
std::optional<std::string> commit_named_in(const Context& context);

// The imports among `stored` that `part`, of the date `date`, may belong to: the nearest in time
// first. It belongs to none that has one of its cases, which is for the caller to check.
// `came_with` are the runs that the same command has stored files in.
std::vector<Run*> runs_to_join(std::vector<Run>& stored, const Run& part, Date date,
                               const std::vector<RunId>& came_with);

// Adds what `part` says of itself, and its key.
void join_run(Run& whole, const Run& part);

// Its own key, and those of the parts that have joined it.
std::vector<std::string> keys_of(const Run& run);

}  // namespace kerf
