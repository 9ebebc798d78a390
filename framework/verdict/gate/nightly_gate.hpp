// `kerf compare` with no RUN: one run against the recent history of each series.
#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/comparison.hpp"
#include "base/policy.hpp"
#include "base/run.hpp"
#include "results/history/series.hpp"
#include "results/store/database.hpp"
#include "results/store/decisions.hpp"

namespace kerf {

struct NightVerdicts {
  std::vector<Comparison> comparisons;
  // To be stored, so that these results never enter a baseline. None for a run that is no history.
  // They include those of earlier nights that were as slow, and that nobody had judged.
  Flags flags;
};

NightVerdicts judge_against_history(Database& database, const HistoryIndex& index, const Run& run,
                                    const Policy& policy);

// The results worth measuring again before a verdict: those that look slower, and the cases they
// are held against. Each is given by its subject and its driver's version.
using Suspects = std::set<std::pair<std::string, std::string>>;
Suspects results_to_confirm(Database& database, const HistoryIndex& index, const Run& run,
                            const Policy& policy);

}  // namespace kerf
