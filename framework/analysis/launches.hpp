// The level and the spread of a result's launches, on the log scale, unmoved by an odd launch.
#pragma once

#include <span>
#include <vector>

namespace kerf {

// A variance, and how well it is known.
struct Spread {
  double variance = 0;
  double degrees = 0;
};

Spread pool(const Spread& a, const Spread& b);

// In rising order. Empty if the median is not positive: such a result has no ratio to any other.
std::vector<double> sorted_logs(std::span<const double> launches);

// The log of the launches' median. `logs` comes from sorted_logs() and is not empty.
double level_of(std::span<const double> logs);

// The variance from launch to launch, without the launches farthest from the median.
Spread spread_of(std::span<const double> logs);

}  // namespace kerf
