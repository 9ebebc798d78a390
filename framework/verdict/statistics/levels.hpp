// Histories that sit on clearly separate levels, as after an improvement that nobody accepted.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "verdict/statistics/nightly.hpp"

namespace kerf {

// The history with its lower levels raised to the highest that it held for three nights or more.
// Taken for noise, the distance between them would excuse a night far slower than any before.
// Nothing if there is only one level.
std::optional<std::vector<Night>> on_highest_level(const std::vector<Night>& history);

// A night's standard deviation, from the moves between neighbours. Steps and rare spikes hardly
// touch it, while a second speed that the series often has counts. 0 for a single level.
double deviation_from_moves(std::span<const double> levels);

// The same from the small moves alone, and so that of the nights at one speed.
double deviation_within_speeds(std::span<const double> levels);

// A level that a series keeps coming back to, as it does on runners of several kinds.
struct Speed {
  double fastest;
  double middle;
  double slowest;
};

// Fastest first. Empty unless nearly all of `levels`, which are the logarithms of nights in order,
// lie at one of several speeds.
std::vector<Speed> speeds_in(std::span<const double> levels);

}  // namespace kerf
