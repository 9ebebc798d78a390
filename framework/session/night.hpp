// What the uses that give verdicts do alike. For this folder's own use.
#pragma once

#include "base/policy.hpp"
#include "results/store/database.hpp"
#include "session/options.hpp"

namespace kerf::session {

// Whether regressions are recorded, and so kept out of later baselines.
enum class Flagging { record, only_look };

// Judges the shards of one night, and sets the outcome's comparisons and heading. A file that
// cannot be written costs only a warning.
void judge_night(const Caller& caller, Database& database, const std::vector<Run>& shards,
                 const Policy& policy, Flagging flagging, Outcome& outcome);

// Gives an outcome that would be fine an error, if every case was skipped.
void require_measurements(Outcome& outcome, const DriverOptions& drivers);

}  // namespace kerf::session
