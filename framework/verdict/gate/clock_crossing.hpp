// Takes a series to CUPTI's clock, or back from it, with no night that is red or blind for that.
// Times of two clocks are never compared, but a launch on CUPTI's clock has times by events too.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "results/history/past_nights.hpp"

namespace kerf {

// So many nights on CUPTI's clock, none of them flagged, make a baseline of their own.
inline constexpr std::size_t nights_to_cross = 10;

enum class Crossing {
  none,       // the nights with which the baseline began fix its clock
  under_way,  // tonight and the past are both read as without CUPTI
  done        // the baseline is on tonight's clock, whichever it began on
};

// Moves `tonight` and `past`, which is newest first, to the clock on which they are judged.
Crossing cross_clocks(Result& tonight, std::vector<Past>& past, PastNights& nights);

// Tracing changes the cost of enqueueing too.
bool is_comparable(const std::string& metric, Clock one, Clock other);

}  // namespace kerf
