// What a result's launches say, on the log scale, unmoved by an odd launch.
#pragma once

#include <optional>
#include <span>

namespace kerf {

// A variance, and how well it is known.
struct Spread {
  double variance = 0;
  double degrees = 0;
};

Spread pool(const Spread& a, const Spread& b);

// Every level is a logarithm.
struct Launches {
  // The mean of the faster half: a busy machine slows some launches, and slower code slows them
  // all.
  double level;
  double mean;     // of all, with the ends limited: the steadiest level over many nights
  double fastest;  // the first of five launches, or the same quantile of any other number
  Spread spread;   // from launch to launch, without the fifth that is farthest from the median
};

// Nothing if there is no launch or the median is zero: such a result has no ratio to any other.
std::optional<Launches> summarise_launches(std::span<const double> launches);

}  // namespace kerf
