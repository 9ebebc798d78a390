// A series reduced to what the gate needs: one level a night, and the band that they lie in.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "verdict/statistics/launches.hpp"
#include "verdict/statistics/nightly.hpp"

namespace kerf {

// Where a series of levels lies.
struct Band {
  double centre = 0;
  Spread spread;
  double held = 0;  // the most that it stayed above its centre for three nights in a row
};

// A few odd nights barely move it. `levels` must not be empty.
Band band_of(std::span<const double> levels);

// Every level is a logarithm.
struct Profile {
  // One entry for each usable night of the history.
  std::vector<std::int64_t> runs;
  std::vector<double> levels;
  std::vector<double> scores;  // deviations from the band's centre, with odd nights reined in

  Band band;
  double base = 0;          // the median of the nights' medians
  double usual_count = 0;   // of launches in a night
  double usual_excess = 0;  // of a night's slowest launch over its median
  Spread launch_spread;     // within a night, tonight included

  Launches tonight{};  // with the confirmation
  double tonight_score = 0;

  bool is_long() const { return levels.size() >= long_history; }
};

// Nothing unless tonight and at least one earlier night have a level.
std::optional<Profile> profile_of(const MetricSeries& series);

}  // namespace kerf
