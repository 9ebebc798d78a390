// Parts: runs as they were made, whether or not they have since been joined. A joined run can be
// taken apart again, so it depends only on its parts, and not on the order in which they came.
// All of this needs an open transaction.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "base/run.hpp"
#include "results/store/database.hpp"

namespace kerf {

struct Part {
  Run run;                   // its id is that of the row that holds its results
  int number = 0;            // within a joined run, from 1; 0 if it is a run of its own
  RunId earlier_id = 0;      // where it was before this merge; 0 if it is new
  RunId own_id = 0;          // that it has had in this file as a run of its own; 0 if none
  bool may_be_live = false;  // a `kerf run` may still be writing to its row, which must then stay
};

// By their keys, and oldest first.
using Parts = std::map<std::string, std::vector<Part>>;
Parts read_parts(Database& database, const std::vector<Run>& runs);

std::vector<ResultId> results_of(Database& database, const Part& part);

// Stores a run with no results under a provisional id, which is below zero.
RunId add_provisional_run(Database& database, const Run& run);

// Deletes a run with its results. Its acceptances go to `successor`.
void replace_run(Database& database, RunId run, RunId successor);

// Makes a provisional run of each of `parts` that is in the joined run `whole`.
void take_apart(Database& database, RunId whole, std::span<Part> parts);

// In both of these, `parts` are all that have one key. Each commit and testbed gets a run, which
// has a fault for every shard that it lacks. A part stays a run of its own if a better attempt has
// measured any of its cases on the same device, or if it differs in branch or number of shards.
bool need_joining(Database& database, std::vector<Part>& parts);
void join_parts(Database& database, std::vector<Part>& parts);

}  // namespace kerf
