#include "verdict/statistics/profile.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

#include "base/order_statistics.hpp"

namespace kerf {
namespace {

constexpr double odd_score = 3;

// The suspicion arose from the first launches, so they cannot outvote the ones that check it.
std::optional<Launches> tonight_of(const MetricSeries& series) {
  std::vector<double> all = series.tonight;
  all.insert(all.end(), series.confirmation.begin(), series.confirmation.end());
  const auto together = summarise_launches(all);
  const auto again = summarise_launches(series.confirmation);
  return together && again && again->level < together->level ? again : together;
}

}  // namespace

Band band_of(std::span<const double> levels) {
  if (levels.size() == 1) return {.centre = levels.front(), .spread = {}};
  std::vector<double> deviations(levels.begin(), levels.end());
  const double middle = median(deviations);
  for (double& deviation : deviations) deviation -= middle;
  std::vector<double> sizes = deviations;
  for (double& size : sizes) size = std::abs(size);
  // The upper quartile, not the median: levels that take two values would have no width at all.
  const double width = quantile(std::move(sizes), 0.75) / 1.15;

  // Slow nights are what a false alarm looks like, so a height reached twice counts in full.
  std::nth_element(deviations.begin(), deviations.end() - 2, deviations.end());
  const double ceiling = std::max(3 * width, *(deviations.end() - 2));
  double sum = 0;
  double squares = 0;
  for (const double deviation : deviations) {
    const double reined = std::clamp(deviation, -2.5 * width, ceiling);
    sum += reined;
    squares += reined * reined;
  }
  const auto count = static_cast<double>(levels.size());
  Band band{.centre = middle + sum / count,
            .spread = {std::max(squares - sum * sum / count, 0.0) / (count - 1), count - 1}};
  for (std::size_t i = 2; i < levels.size(); ++i) {
    const double level = std::min({levels[i - 2], levels[i - 1], levels[i]});
    band.held = std::max(band.held, level - band.centre);
  }
  return band;
}

std::optional<Profile> profile_of(const MetricSeries& series) {
  const auto tonight = tonight_of(series);
  if (!tonight) return std::nullopt;
  Profile profile;
  profile.tonight = *tonight;
  profile.launch_spread = tonight->spread;

  std::vector<double> medians;
  std::vector<double> counts;
  std::vector<double> excesses;
  for (const Night& night : series.history) {
    const auto launches = summarise_launches(night.launches);
    if (!launches) continue;
    profile.runs.push_back(night.run);
    // A lone launch has no faster half, and would look slow beside those of other nights.
    profile.levels.push_back(tonight->count == 1 ? launches->median : launches->level);
    profile.launch_spread = pool(profile.launch_spread, launches->spread);
    medians.push_back(launches->median);
    counts.push_back(static_cast<double>(launches->count));
    excesses.push_back(launches->slowest - launches->median);
  }
  if (medians.empty()) return std::nullopt;
  profile.base = median(std::move(medians));
  profile.usual_count = median(std::move(counts));
  profile.usual_excess = median(std::move(excesses));
  profile.band = band_of(profile.levels);

  const double deviation = std::max(std::sqrt(profile.band.spread.variance), 1e-9);
  for (const double level : profile.levels) {
    const double score = (level - profile.band.centre) / deviation;
    profile.scores.push_back(std::clamp(score, -odd_score, odd_score));
  }
  profile.tonight_score = (tonight->level - profile.band.centre) / deviation;
  return profile;
}

}  // namespace kerf
