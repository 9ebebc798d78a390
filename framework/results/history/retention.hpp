// What `kerf prune` may remove, so that `history` and the nightly gate answer as before.
#pragma once

#include <cstddef>
#include <string>

#include "results/history/series.hpp"
#include "results/store/pairs.hpp"
#include "results/store/pruning.hpp"

namespace kerf {

struct Retention {
  std::size_t runs_with_samples = 3;  // of each series
  std::string runs_from;              // a UTC date: runs before it go; empty keeps all
};

struct PrunePlan {
  Removal removal;
  std::size_t samples = 0;      // those of whole runs aside
  std::size_t needed_runs = 0;  // are old enough to go, but stay
};

// The results whose builds a later night may need. Any branch on which a pin has moved may be that
// night's main one, whichever this call was told of.
std::vector<KeptResult> needed_builds(Database& database, const HistoryIndex& index);

PrunePlan plan_pruning(Database& database, const HistoryIndex& index, const Retention& retention);

}  // namespace kerf
