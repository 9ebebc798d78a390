// The band in which a series' nights lie between its changes.
#pragma once

#include <span>
#include <vector>

#include "verdict/statistics/steps.hpp"

namespace kerf {

// Where 19 nights in 20 lie, from one change to the next. Positions count a line's nights.
struct NoiseBand {
  std::size_t first = 0;
  std::size_t last = 0;
  double first_level = 0;  // the two differ under a drift
  double last_level = 0;
  double factor = 1;  // it reaches from level / factor to level * factor
};

// `medians` has one value a night, and `changes` are those of the same nights. Each band is a 95%
// prediction interval, which odd nights barely widen. A stretch that is too short has none.
std::vector<NoiseBand> noise_bands(std::span<const double> medians, const Changes& changes);

}  // namespace kerf
