// The whole verdict on a night. It has three witnesses: the pairs of tonight's build with the old
// one, the history, and what else kerf knows to have changed.
#pragma once

#include "results/store/pairs.hpp"
#include "verdict/gate/nightly_gate.hpp"

namespace kerf {

// So many slow nights in a row are no passing load.
inline constexpr std::size_t lasting_nights = 3;

// History alone judges a result that has no pairs stored.
NightVerdicts judge_run(Database& database, const HistoryIndex& index, const Run& run,
                        const Policy& policy);

// The variables in a result's context that steer its driver, less those that only choose a device
// or a cache.
Context driver_settings(const Context& context);

}  // namespace kerf
