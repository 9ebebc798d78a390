#include "verdict/statistics/noise_bands.hpp"

#include <cmath>
#include <cstddef>
#include <set>

#include "verdict/statistics/distributions.hpp"
#include "verdict/statistics/profile.hpp"
#include "verdict/statistics/segments.hpp"

namespace kerf {

std::vector<NoiseBand> noise_bands(std::span<const double> medians, const Changes& changes) {
  const auto& drift = changes.drift;
  std::set<std::size_t> ends{medians.size()};
  for (const Step& step : changes.steps) ends.insert(step.index);
  if (drift) ends.insert({drift->first, drift->last + 1});

  std::vector<NoiseBand> bands;
  std::size_t first = 0;
  for (const std::size_t end : ends) {
    const bool drifts = drift && first == drift->first && end == drift->last + 1;
    const double rise = drifts ? std::log(drift->ratio) : 0;
    const double slope = drifts ? rise / static_cast<double>(end - 1 - first) : 0;
    std::vector<double> levels;
    for (std::size_t night = first; night < end; ++night) {
      if (medians[night] > 0)
        levels.push_back(std::log(medians[night]) - slope * static_cast<double>(night - first));
    }
    if (levels.size() >= shortest_segment) {
      const Band band = band_of(levels);
      const double variance = band.spread.variance * (1 + 1 / static_cast<double>(levels.size()));
      bands.push_back({first, end - 1, std::exp(band.centre), std::exp(band.centre + rise),
                       std::exp(t_critical(band.spread.degrees, 0.025) * std::sqrt(variance))});
    }
    first = end;
  }
  return bands;
}

}  // namespace kerf
