// Finds the run that a RUN argument means.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/run.hpp"

namespace kerf {

// `reference` is an id, `latest`, `latest~N`, or a label, commit (or its first 4 digits or more) or
// branch, which means the newest such run. All but an id give way to the run that stands for it,
// and `latest~N` counts a night's attempts once. `runs` are oldest first. Throws Error if there is
// none.
const Run& find_run(const std::vector<Run>& runs, const std::string& reference);

// The runs that can be compared or accepted: an `ab` run has two sides, and its own verdicts.
std::vector<Run> comparable_runs(std::vector<Run> runs, const std::optional<std::string>& testbed);

// The run of `kerf ab` that has this id or label; or, where there are only such runs, any of them.
const Run* find_ab_run(const std::vector<Run>& runs, const std::optional<std::string>& reference);

}  // namespace kerf
