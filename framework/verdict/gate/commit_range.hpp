// Finds the commits between which a regression began.
#pragma once

#include "base/comparison.hpp"
#include "results/history/pins.hpp"

namespace kerf {

// Walks back through the nights that were slow too, and sets the
// last good and the first bad commit of `red`, which is a verdict on `result` of `run`. `pin` may
// be null.
void add_commit_range(Database& database, const HistoryIndex& index, const Run& run,
                      const Result& result, const KeptResult* pin, Comparison& red);

}  // namespace kerf
