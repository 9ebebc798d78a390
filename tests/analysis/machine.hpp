// A simulated device whose nights pass through the gate, as they would from one run to the next.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "noise.hpp"
#include "verdict/statistics/nightly.hpp"

namespace kerf::test {

// Deviations on the log scale.
struct Weather {
  double launch = 0.02;
  double night = 0.02;      // of each case on its own
  double shift = 0;         // of all cases together
  double odd_launches = 0;  // the share that is 2.5 times too slow or too fast
};

struct Machine {
  Machine(std::size_t cases, const Weather& usual, std::uint64_t seed)
      : all_series(cases, MetricSeries{0, {}, {}, {}, std::nullopt, 0.05}),
        weather(usual),
        noise(seed) {}

  // Measures tonight, with every case `factor` times its usual level.
  void measure(double factor = 1) {
    const double level = 100 * factor * std::exp(noise.normal(weather.shift));
    for (MetricSeries& series : all_series) {
      series.tonight = noise.night(level, weather.night, weather.launch);
      for (double& launch : series.tonight) {
        if (noise.chance(weather.odd_launches)) launch *= noise.chance(0.5) ? 2.5 : 0.4;
      }
    }
  }

  void slow_down(std::size_t series, double factor) {
    all_series[series].tonight = times(all_series[series].tonight, factor);
  }

  // Adds nights to the history without judging them.
  void live(int nights, double factor = 1) {
    for (int night = 0; night < nights; ++night) {
      measure(factor);
      store(std::vector<Finding>(all_series.size()));
    }
  }

  void store(const std::vector<Finding>& findings) {
    ++run;
    for (std::size_t i = 0; i < all_series.size(); ++i) {
      MetricSeries& series = all_series[i];
      series.standing = is_red(findings[i]) ? std::optional(findings[i].ratio) : std::nullopt;
      if (!series.standing) series.history.push_back({run, series.tonight});
      if (series.history.size() > history_nights) series.history.erase(series.history.begin());
    }
  }

  std::vector<Finding> judge() const { return judge_night(all_series); }

  std::vector<MetricSeries> all_series;
  Weather weather;
  Noise noise;
  std::int64_t run = 0;
};

}  // namespace kerf::test
