// What `compare`, `run --compare` and `ab` do alike with verdicts.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "command_line.hpp"
#include "core/comparison.hpp"
#include "core/policy.hpp"
#include "core/run.hpp"
#include "gate/series.hpp"
#include "store/database.hpp"

namespace kerf {

// Whether regressions are recorded, and so kept out of later baselines.
enum class Flagging { record, only_look };

// Judges `run` against its history. A file that cannot be written costs only a warning.
std::vector<Comparison> gate_night(Database& database, const Archive& archive, const Run& run,
                                   const Policy& policy, Flagging flagging = Flagging::record);

// A heading that says what `run` was held against, and how short that history is.
std::string night_heading(const Archive& archive, const Run& run,
                          std::span<const Comparison> comparisons);

// A misspelt metric would leave a gate other than its owner believes.
void warn_of_idle_rules(const Policy& policy, std::span<const Comparison> comparisons);

void warn_if_incomplete(const Run& run);

ExitStatus exit_status(const Run& run, std::span<const Comparison> comparisons);

}  // namespace kerf
