// The nightly gate: judges the newest run against the recent history of each series.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "verdict/statistics/finding.hpp"

namespace kerf {

// Long enough that a slow period of 20 nights is a minority of it.
inline constexpr std::size_t history_nights = 60;

// With fewer earlier nights than this, the spread of launches stands in for part of the noise.
inline constexpr std::size_t long_history = 14;

// No noise explains a case that takes so many times as long.
inline constexpr double gross_slowdown = 3;

struct Night {
  std::int64_t run;
  std::vector<double> launches;  // launch medians
};

// Any earlier night, in the baseline or not. Levels are logarithms.
struct PastLevel {
  std::int64_t run;
  double level;  // of its median
  double usual;  // the series' usual level before it
  bool flagged;
  bool is_noise;  // a person has accepted the nights up to it as that
};

// One metric of one case on one device.
struct MetricSeries {
  // Series of one device and metric; only these serve as each other's references.
  int group;
  // Oldest first, since the last accepted change, without the nights flagged as a regression.
  std::vector<Night> history;
  std::vector<double> tonight;       // launch medians
  std::vector<double> confirmation;  // launches measured again tonight, if any
  // The ratio of a flagged regression that has been neither accepted nor seen to end.
  std::optional<double> standing;
  double threshold;
  // The fraction by which this device can move between runs with no sign of it in their launches,
  // as a shared processor does. It holds until the history is long enough to tell.
  double unseen_noise = 0;
  // Oldest first. Without it tonight is judged on its own, and is never a suspect.
  std::vector<PastLevel> past = {};
  double usual = 0;  // as in PastLevel, before tonight
  // How many of the newest nights may prove to be the start of a regression. Those that a person
  // has accepted as noise may not.
  std::size_t open_nights = 0;
  bool fail_on_suspects = false;
};

// One finding a series, in order. False alarms are controlled over the whole span. References are
// sought among a series's neighbours in its group, so keep related cases together.
std::vector<Finding> judge_night(std::span<const MetricSeries> all_series);

// The series worth measuring again, in rising order: those that look slower, and their references.
std::vector<std::size_t> series_to_confirm(std::span<const MetricSeries> all_series);

}  // namespace kerf
