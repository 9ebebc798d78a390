// Parts a series' nights into its baseline and its regressions, and holds the rule for streaks.
// A level is the logarithm of a night's value, and a rise is the difference of two levels.
#pragma once

#include <array>
#include <optional>

#include "verdict/statistics/launches.hpp"
#include "verdict/statistics/nightly.hpp"

namespace kerf {

// Follows a series night by night, up to the one before tonight. Nights that were stored and never
// judged are judged on the way, so that a slowdown that lasts cannot become the base unseen.
class Baseline {
 public:
  // The series must outlive it. `tail` is its share of the chance of a false alarm.
  Baseline(const MetricSeries& series, double tail);

  std::span<const std::size_t> nights() const { return nights_; }
  std::span<const std::size_t> unjudged() const { return unjudged_; }
  const MetricSeries& series() const { return series_; }

  // Whether tonight continues a regression that nobody has accepted.
  bool stays_slow() const;

  // The median of its last nine nights.
  double level() const { return level_; }
  double tonight() const { return levels_.back(); }
  std::optional<Streak> streak() const { return streak_at(levels_.size() - 1); }
  double lasting_bar() const;  // the rise that is a regression if it lasts
  bool is_suspect() const;
  std::size_t slow_nights(double least_rise) const;

  // Takes the streak's earlier nights out of the baseline.
  void exclude(const Streak& streak);

  // Each recent night that joined the baseline, with its rise over it at that time.
  struct Rise {
    std::size_t night;
    double rise;
  };
  std::span<const Rise> rises() const;

  // A rise counts for no more than this, about two and a half deviations, in their variance.
  double outlier_limit() const;
  Spread spread_of_rises() const;

  // Tonight has too few launches to tell an odd process from slower code, and only later nights
  // can.
  bool is_lone() const;

  // A busy machine slows some launches, and slower code slows them all.
  bool has_launch_at_base(std::size_t night) const;

  bool is_short() const { return rises_.size() + 1 < long_history; }

  // The variance of a rise, as a short history and its launches suggest it.
  Spread spread_by_launches(std::size_t night) const;

  // No smaller rise counts: unseen noise, or the last red nights that were accepted as noise.
  double least_margin() const;

 private:
  struct Noise {
    std::array<double, 3> by_length;
    double second_highest;  // of single nights
  };

  void add(std::size_t night);
  bool is_regression(std::size_t night);
  bool has_lasted(std::size_t night) const;
  double still_slow(std::size_t night) const;
  void flag(std::size_t night);
  double level_without(std::size_t newest) const;
  double level_before_streak() const;
  std::optional<Streak> streak_at(std::size_t night) const;
  Noise noise_before(std::size_t night) const;

  const MetricSeries& series_;
  double threshold_;
  double tail_;
  std::vector<double> levels_;  // of every night
  std::vector<std::size_t> nights_;
  double level_ = 0;
  std::vector<std::size_t> unjudged_;
  std::vector<Rise> rises_;
  std::optional<double> red_above_;  // while a regression stands
  int nights_red_ = 0;               // of that regression
  int nights_back_ = 0;              // in a row since
};

}  // namespace kerf
