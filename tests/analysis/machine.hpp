// A simulated device whose nights pass through the rule, as they would from one run to the next.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "base/order_statistics.hpp"
#include "noise.hpp"
#include "verdict/statistics/nightly.hpp"

namespace kerf::test {

// Standard deviations on the log scale.
struct Deviations {
  double launch = 0.02;
  double night = 0.02;      // of each case on its own
  double shared = 0;        // of all cases together
  double odd_launches = 0;  // the share that is 2.5 times too slow or too fast
  std::size_t launches = 5;
};

struct Machine {
  Machine(std::size_t cases, const Deviations& usual, std::uint64_t seed = 1)
      : all_series(cases, MetricSeries{.threshold = 0.05}), deviations(usual), noise(seed) {}

  // Adds a night, with every case `factor` times its usual level of 100.
  void measure(double factor = 1) {
    const double level = 100 * factor * std::exp(noise.normal(deviations.shared));
    for (std::size_t series = 0; series < all_series.size(); ++series) {
      std::vector<double> launches = noise.launches(
          level * std::exp(noise.normal(deviations.night)), deviations.launch, deviations.launches);
      for (double& launch : launches) {
        if (noise.chance(deviations.odd_launches)) launch *= noise.chance(0.5) ? 2.5 : 0.4;
      }
      all_series[series].nights.push_back({std::ssize(all_series[series].nights)});
      set_tonight(series, launches);
    }
  }

  void set_tonight(std::size_t series, const std::vector<double>& launches) {
    all_series[series].nights.back().value = median(launches);
    all_series[series].nights.back().launches = launches;
  }

  void slow_down(std::size_t series, double factor) {
    set_tonight(series, times(all_series[series].nights.back().launches, factor));
  }

  // Adds nights that nobody judges.
  void live(std::size_t nights, double factor = 1) {
    for (std::size_t night = 0; night < nights; ++night) measure(factor);
  }

  std::vector<Finding> judge() const {
    std::vector<Finding> findings;
    for (const NightFinding& each : judge_nights(all_series)) {
      EXPECT_TRUE(is_sound(each.finding, all_series[findings.size()].threshold));
      findings.push_back(each.finding);
    }
    return findings;
  }

  // Judges and flags nights on which the first case is at these levels. Gives a letter for each of
  // its verdicts: R for a regression, s for a suspect, and a dot for neither.
  std::string nights(const std::vector<double>& levels, double all = 1) {
    std::string letters;
    for (const double level : levels) {
      measure(all);
      slow_down(0, level);
      const std::vector<Finding> findings = judge();
      for (std::size_t at = 0; at < findings.size(); ++at)
        all_series[at].nights.back().flagged = is_red(findings[at]);
      red_nights += count_red(findings) > 0 ? 1 : 0;
      letters += is_red(findings[0]) ? 'R' : findings[0].suspect ? 's' : '.';
    }
    return letters;
  }

  std::vector<MetricSeries> all_series;
  Deviations deviations;
  Noise noise;
  int red_nights = 0;
};

}  // namespace kerf::test
