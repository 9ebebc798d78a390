// Parts: runs as they were made, whether or not a merge has since joined them. A joined run can be
// taken apart again, so what a merge leaves depends only on the parts, and not on their order.
// All of this needs an open transaction.
#pragma once

#include <span>
#include <vector>

#include "base/result.hpp"
#include "base/run.hpp"
#include "results/store/database.hpp"

namespace kerf {

struct Part {
  Run run;                   // its id is that of the row that holds its results
  int number = 0;            // within a joined run, from 1; 0 if it is a run of its own
  RunId earlier_id = 0;      // where it was before this merge; 0 if it is new
  bool may_be_live = false;  // a `kerf run` may still be writing to its row, which must then stay
};

// Oldest first.
std::vector<Part> read_parts(Database& database);

std::vector<ResultId> results_of(Database& database, const Part& part);

// Stores a run with no results under a provisional id, which is below zero.
RunId add_provisional_run(Database& database, const Run& run);

// Deletes a run with its results. Its acceptances go to `heir`.
void replace_run(Database& database, RunId run, RunId heir);

// Makes a provisional run of each of `parts` that is in the joined run `whole`.
void take_apart(Database& database, RunId whole, std::span<Part> parts);

// Moves runs of their own into a new provisional run.
void put_together(Database& database, const Run& whole, std::span<Part* const> members);

// `parts` are all that have one key. A part stays a run of its own if a better attempt has measured
// any of its cases on the same device, or if it differs in commit, branch or number of shards.
// Needs a write transaction, and returns whether anything changed.
bool join_parts(Database& database, std::vector<Part>& parts);

}  // namespace kerf
