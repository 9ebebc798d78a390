// What the series of one device and metric tell together, and none can tell alone.
#pragma once

#include <span>

#include "verdict/statistics/launches.hpp"
#include "verdict/statistics/profile.hpp"

namespace kerf {

// Changes and deviations are on the log scale.
struct DeviceNoise {
  Spread launch_spread;        // of the median series, with the weight that it has for any one
  double night_deviation = 0;  // of the median series
  double shared_rise = 0;      // tonight's, reached by a fifth of the series
  double shared_fall = 0;      // the same downward, as a positive figure
  double usual_jump = 0;       // the largest rise of any series, on the median night
  double tail_weight = 1;      // its score / what normal noise would give; at least 1
};

// `group` must not be empty.
DeviceNoise device_noise_of(std::span<const Profile* const> group);

// The variance from night to night, as the history and the launches suggest it together.
Spread blended_spread(const Spread& history, const Spread& launches);

// The same, but never below the history's: launches that agree say little about other nights.
Spread night_spread(const Spread& history, const Spread& launches);

}  // namespace kerf
