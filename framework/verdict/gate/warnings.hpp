// Says what a gate's verdicts do not cover, so that a pass never rests on an accident unnoticed.
#pragma once

#include <span>
#include <vector>

#include "base/comparison.hpp"
#include "base/observer.hpp"
#include "base/policy.hpp"
#include "results/history/series.hpp"
#include "results/store/database.hpp"

namespace kerf {

// Throws Error if the main branch is one that no run has, and that leaves the database's nights
// with no history at all.
void require_main_branch(const HistoryIndex& index, const Run& run);

// Warns where a branch, a testbed, a key or a device's name keeps earlier results from `run`.
void warn_of_hidden_history(Database& database, const HistoryIndex& index, const Run& run,
                            std::span<const Comparison> comparisons, const Observer& observer);

// Warns of rules of the policy that have no effect, and of slow times that pass: those put down to
// the machine, and those that look far slower but lack the evidence.
void warn_of_verdicts(Database& database, const Run& run, const Policy& policy,
                      std::span<const Comparison> comparisons, const Observer& observer);

// A run that measured nothing, at all or on a required device, must not pass for one that found
// nothing wrong. Throws Error.
void refuse_if_all_skipped(std::span<const Result> results, std::vector<std::string> required);

// Warns of series that the night left out, and whose own newest night is red.
void warn_of_other_red_runs(Database& database, const HistoryIndex& index, const Run& run,
                            std::span<const Comparison> comparisons, const Policy& policy,
                            const Observer& observer);

}  // namespace kerf
