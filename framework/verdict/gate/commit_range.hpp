// Finds the last good and the first bad commit of each regression, from the nights that are stored.
#pragma once

#include "base/comparison.hpp"
#include "results/history/series.hpp"

namespace kerf {

// The comparisons are those of `run`.
void add_commit_ranges(Database& database, const HistoryIndex& index, const Run& run,
                       std::span<Comparison> comparisons);

}  // namespace kerf
