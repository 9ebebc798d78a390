// What the uses that give verdicts do alike. For this folder's own use.
#pragma once

#include "base/policy.hpp"
#include "results/history/series.hpp"
#include "session/options.hpp"

namespace kerf::session {

// Gives the outcome a night's verdicts and their heading, and warns of what they do not cover.
void present_night(const Caller& caller, Database& database, const HistoryIndex& index,
                   const Run& run, const PolicyOptions& given, const Policy& policy,
                   std::vector<Comparison> comparisons, Outcome& outcome);

// Gives an outcome that would be fine an error, if every case was skipped.
void require_measurements(Outcome& outcome, const DriverOptions& drivers);

}  // namespace kerf::session
