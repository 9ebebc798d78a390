// Finds the commits between which a regression began.
#pragma once

#include "core/comparison.hpp"
#include "history/series.hpp"

namespace kerf {

// Walks back through the nights that were nearer to tonight's level than to the base, and sets the
// last good and the first bad commit of `red`, which is a verdict on `result` of `run`.
void add_commit_range(Database& database, const HistoryIndex& index, const Run& run,
                      const Result& result, Comparison& red);

}  // namespace kerf
