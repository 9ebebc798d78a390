// A simulated device whose nights pass through the gate, as they would from one run to the next.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "analysis/nightly.hpp"
#include "noise.hpp"

namespace kerf::test {

// Deviations on the log scale.
struct Weather {
  double launch = 0.02;
  double night = 0.02;      // of each case on its own
  double mood = 0;          // of all cases together
  double odd_launches = 0;  // the share that is 2.5 times too slow or too fast
};

struct Machine {
  Machine(std::size_t cases, const Weather& usual, std::uint64_t seed)
      : tracks(cases, Track{0, {}, {}, {}, std::nullopt, 0.05}), weather(usual), noise(seed) {}

  // Measures tonight, with every case `factor` times its usual level.
  void measure(double factor = 1) {
    const double level = 100 * factor * std::exp(noise.normal(weather.mood));
    for (Track& track : tracks) {
      track.tonight = noise.night(level, weather.night, weather.launch);
      for (double& launch : track.tonight) {
        if (noise.chance(weather.odd_launches)) launch *= noise.chance(0.5) ? 2.5 : 0.4;
      }
    }
  }

  void slow_down(std::size_t track, double factor) {
    tracks[track].tonight = times(tracks[track].tonight, factor);
  }

  // Adds nights to the history without judging them.
  void live(int nights, double factor = 1) {
    for (int night = 0; night < nights; ++night) {
      measure(factor);
      store(std::vector<Finding>(tracks.size()));
    }
  }

  void store(const std::vector<Finding>& findings) {
    ++run;
    for (std::size_t i = 0; i < tracks.size(); ++i) {
      Track& track = tracks[i];
      track.standing = is_red(findings[i]) ? std::optional(findings[i].ratio) : std::nullopt;
      if (!track.standing) track.history.push_back({run, track.tonight});
      if (track.history.size() > history_nights) track.history.erase(track.history.begin());
    }
  }

  std::vector<Finding> judge() const { return judge_night(tracks); }

  std::vector<Track> tracks;
  Weather weather;
  Noise noise;
  std::int64_t run = 0;
};

}  // namespace kerf::test
