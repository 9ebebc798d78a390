// Finds slowdowns that were stored but never judged, which would otherwise pass for the baseline.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <span>
#include <vector>

#include "results/history/series.hpp"
#include "results/store/decisions.hpp"
#include "verdict/statistics/nightly.hpp"

namespace kerf {

// Earlier runs, each with the series for whose sake it is worth judging.
using Doubts = std::map<RunId, std::set<SeriesKey>>;

// The nights of a baseline on which the series became as slow as it is tonight. This is only a
// cheap sieve: it names few nights, and decides nothing.
std::vector<RunId> rises_in(std::span<const Night> history, double tonight, double threshold);

// Judges the doubted runs, oldest first, as a `compare` on each of those nights would have. So a
// night that passed then passes again, and no record of what was judged is needed. Adds the flags
// of the doubted series to `index`, and returns them.
using JudgeRun = std::function<Flags(const HistoryIndex&, const Run&)>;
Flags judge_doubts(Database& database, HistoryIndex& index, const Doubts& doubts,
                   const JudgeRun& judge);

}  // namespace kerf
