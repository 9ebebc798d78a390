// Decides where measuring time is worth spending: how long a launch samples, and who gets more.
#pragma once

#include <optional>

#include "base/launch.hpp"
#include "base/quantity.hpp"
#include "base/result.hpp"

namespace kerf {

// More samples cannot narrow what varies from launch to launch, so the error of a launch's median
// need only be small beside that. `share` is this launch's part of the time left, if that is
// bounded.
Slice slice_for(const Result& result, Slice slice, std::optional<Nanoseconds> share);

// Whether another launch is worth its time: the interval of the result's median is still wider than
// about ±2%, and it has not reached the cap, which is higher where the user has given a budget.
bool wants_launch(const Result& result, bool has_budget);

// With no budget, what those launches may take, after the ones that every job gets took so long.
Nanoseconds time_for_more(Nanoseconds taken);

// The same for a night's pairs. It keeps a night within about three times a plain run.
Nanoseconds time_for_more_pairs(Nanoseconds taken);

}  // namespace kerf
