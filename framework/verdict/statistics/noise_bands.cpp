#include "verdict/statistics/noise_bands.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <set>

#include "base/order_statistics.hpp"
#include "verdict/statistics/estimate.hpp"
#include "verdict/statistics/segments.hpp"

namespace kerf {
namespace {

struct Band {
  double centre;
  double variance;
};

// A few outlying nights barely move it.
Band band_of(std::span<const double> levels) {
  std::vector<double> deviations(levels.begin(), levels.end());
  const double middle = median(deviations);
  for (double& deviation : deviations) deviation -= middle;
  std::vector<double> sizes = deviations;
  for (double& size : sizes) size = std::abs(size);
  // The upper quartile, not the median: levels that take two values would have no width at all.
  const double width = quantile(std::move(sizes), 0.75) / 1.15;

  // A height that was reached twice counts in full.
  std::nth_element(deviations.begin(), deviations.end() - 2, deviations.end());
  const double ceiling = std::max(3 * width, *(deviations.end() - 2));
  double sum = 0;
  double squares = 0;
  for (const double deviation : deviations) {
    const double limited = std::clamp(deviation, -2.5 * width, ceiling);
    sum += limited;
    squares += limited * limited;
  }
  const auto count = static_cast<double>(levels.size());
  return {middle + sum / count, std::max(squares - sum * sum / count, 0.0) / (count - 1)};
}

}  // namespace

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
      const auto count = static_cast<double>(levels.size());
      const double variance = band.variance * (1 + 1 / count);
      bands.push_back({first, end - 1, std::exp(band.centre), std::exp(band.centre + rise),
                       std::exp(t_critical(count - 1, 0.025) * std::sqrt(variance))});
    }
    first = end;
  }
  return bands;
}

}  // namespace kerf
