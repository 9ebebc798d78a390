// Removes what `kerf prune` has chosen.
#pragma once

#include <cstddef>
#include <set>
#include <vector>

#include "base/result.hpp"
#include "base/run.hpp"
#include "results/store/database.hpp"

namespace kerf {

struct Removal {
  std::vector<RunId> runs;           // go whole
  std::vector<ResultId> samples_of;  // these keep their launches
  std::vector<ResultId> metrics_of;  // these keep each metric's median
};

std::set<ResultId> results_not_ok(Database& database);

// Leaves out the results that have nothing to lose, and counts the samples of the others.
std::size_t narrow_down(Database& database, Removal& removal);

// In many short transactions, so that a run can go on beside it; each leaves the file sound.
void carry_out(Database& database, const Removal& removal);

// Gives free pages back to the file system. It needs room for two copies of what is kept.
void compact(Database& database);

}  // namespace kerf
