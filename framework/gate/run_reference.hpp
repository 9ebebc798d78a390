// Finds the run that a RUN argument means.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/run.hpp"

namespace kerf {

// `reference` is an id, `latest`, `latest~N`, or a label, commit (or its first 4 digits or more) or
// branch, which means the newest such run. `runs` are oldest first. Throws Error if there is none.
const Run& find_run(const std::vector<Run>& runs, const std::string& reference);

// `run` with the other shards of its key: of each, the newest.
std::vector<Run> with_other_shards(const std::vector<Run>& runs, const Run& run);

// The runs that can be compared or accepted: an `ab` run has two sides, and its own verdicts.
std::vector<Run> comparable_runs(std::vector<Run> runs, const std::optional<std::string>& testbed);

}  // namespace kerf
