// Judges the newest night of each series against the nights before it. docs/verdicts.md explains
// the rule, and docs/measurements.md has the rates from which its constants were chosen.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/verdict.hpp"

namespace kerf {

// The rule reads no more nights than this, unless a regression is older.
inline constexpr std::size_t history_nights = 100;

// With fewer earlier nights than this, the spread of launches stands in for part of the noise.
inline constexpr std::size_t long_history = 14;

// A level that has held for so many nights is the base.
inline constexpr std::size_t nights_to_last = 5;

// No noise explains a case that keeps taking so many times as long.
inline constexpr double gross_slowdown = 3;

struct Night {
  std::int64_t run = 0;
  double value = 0;  // the median of its launches
  // They matter for tonight, and for the first `long_history` nights of a series.
  std::vector<double> launches;
  bool flagged = false;     // as a regression that nobody has accepted
  bool confirmed = false;   // by pairs, so that its rise was no noise
  bool superseded = false;  // it lies before the last accepted change, and only tells the noise
  bool is_settled = false;  // the flags up to it were accepted as noise
  bool is_noise = false;    // its own was
};

// One metric of one case on one device.
struct MetricSeries {
  // Oldest first, and tonight last. The one before it is not superseded, and all values are
  // positive.
  std::vector<Night> nights;
  double threshold = 0;
  // Series of one device and metric have one number. Keep related cases together, as references are
  // sought among a series' neighbours.
  int group = 0;
  // The fraction by which this device can move between runs with no sign of it in their launches,
  // as a shared processor does. It holds until the history is long enough to tell.
  double unseen_noise = 0;
  bool fail_on_suspects = false;
  // Its launches differ by drawn placements, which a night's value averages over.
  bool has_drawn_placements = false;
};

// The newest nights of a series, of which even the fastest is a regression. The figures are
// logarithms.
struct Streak {
  std::size_t nights = 1;
  double rise = 0;
  double noise = 0;
  double bar = 0;  // that the rise has passed
};

struct NightFinding {
  Finding finding;
  std::optional<Streak> streak;
  // Positions among the series' nights:
  std::size_t base_night = 0;         // the newest of the baseline
  std::vector<std::size_t> unjudged;  // regressions that nobody has flagged
  bool was_flagged = false;           // tonight's regression is an earlier night's
  bool looks_slower = false;          // so that more launches may change the verdict
};

// One finding a series, in order. They share the chance of a false alarm. Two runs are compared as
// a series of two nights.
std::vector<NightFinding> judge_nights(std::span<const MetricSeries> all_series);

}  // namespace kerf
