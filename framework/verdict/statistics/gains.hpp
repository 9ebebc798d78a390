// Follows a series' lasting improvements, so that losing one is a regression.
#pragma once

#include <cstddef>
#include <vector>

#include "verdict/statistics/nightly.hpp"

namespace kerf {

// A level that has held for so many nights in a row is the series' own.
inline constexpr std::size_t nights_to_last = 5;

// Scales the nights before each lasting gain down to the level after it, where they still tell the
// noise. A gain's nights are clearly faster than all but a few before them. So the end of a slow
// spell is none, and nor is a speed that the series has often had.
void follow_gains(std::vector<Night>& history, double threshold);

}  // namespace kerf
