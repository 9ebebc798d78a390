// A run with the other shards of its night that no merge has joined to it.
#pragma once

#include <vector>

#include "base/observer.hpp"
#include "base/run.hpp"
#include "results/store/database.hpp"

namespace kerf {

struct WholeRun {
  // With the faults and times of all shards. An unfinished shard is a fault, and so is one that
  // came after the merge.
  Run run;
  std::vector<Run> shards;
};

// Warns of shards that are missing or incomplete.
WholeRun whole_run(const std::vector<Run>& runs, const Run& run, const Observer& observer);

std::vector<Result> read_results(Database& database, const WholeRun& whole);

void warn_if_incomplete(const Run& run, const Observer& observer);
void warn_of_faults(const Run& run, const Observer& observer);

}  // namespace kerf
