// Judges nights of one or two launches, which cannot tell an odd launch from slower code. Only the
// nights after them can.
#pragma once

#include <span>

#include "verdict/statistics/nightly.hpp"

namespace kerf {

// `findings` are those of tonight on its own, one a series. A slow night that the past could
// explain becomes a suspect, and slow nights in a row that it cannot explain become a regression.
// The findings of series with more launches are left as they are.
void weigh_lone_launches(std::span<const MetricSeries> all_series, std::span<Finding> findings);

}  // namespace kerf
