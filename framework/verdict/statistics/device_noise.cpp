#include "verdict/statistics/device_noise.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <unordered_map>
#include <vector>

#include "base/order_statistics.hpp"
#include "verdict/statistics/distributions.hpp"

namespace kerf {
namespace {

// Independent launches would give 0.3 for five, but those of one night share that hour's machine.
constexpr double night_share = 0.6;

// What the launches count for beside the history, and the group beside one series.
constexpr double borrowed_degrees = 4;

// However many launches there are, `night_share` stays a guess.
constexpr double most_launch_degrees = 10;

constexpr std::size_t fewest_nights = 10;

struct Jump {
  double size = 0;
  double score = 0;
  double all_series = 0;
};

// Holds each night against the series's other nights, as tonight will be held against them all.
void record_jumps(const Profile& series, std::unordered_map<std::int64_t, Jump>& largest) {
  const auto count = static_cast<double>(series.levels.size());
  const double mean = std::accumulate(series.levels.begin(), series.levels.end(), 0.0) / count;
  double squares = 0;
  for (const double level : series.levels) squares += (level - mean) * (level - mean);
  for (std::size_t night = 0; night < series.levels.size(); ++night) {
    const double size = series.levels[night] - mean;
    const double own = size * size * count / (count - 1);
    const Spread others{std::max(squares - own, 0.0) / (count - 2), count - 2};
    const double variance = std::max(night_spread(others, series.launch_spread).variance, 1e-12);
    Jump& jump = largest[series.runs[night]];
    jump.size = std::max(jump.size, size);
    if (size > 0) jump.score = std::max(jump.score, std::sqrt(own / variance));
    ++jump.all_series;
  }
}

void learn_tails(std::span<const Profile* const> group, DeviceNoise& device_noise) {
  std::unordered_map<std::int64_t, Jump> largest;
  std::vector<double> lengths;
  for (const Profile* series : group) {
    if (series->levels.size() < fewest_nights) continue;
    record_jumps(*series, largest);
    lengths.push_back(static_cast<double>(series->levels.size()));
  }
  // The largest of a few scores is near zero on the median night, and says nothing of the tails.
  if (lengths.size() < 5) return;
  std::vector<double> sizes;
  std::vector<double> scores;
  for (const auto& [run, jump] : largest) {
    // A flagged series keeps old nights that the rest of the group has dropped.
    if (2 * jump.all_series < static_cast<double>(lengths.size())) continue;
    sizes.push_back(jump.size);
    scores.push_back(jump.score);
  }
  if (sizes.size() < fewest_nights) return;
  const double expected = t_critical(median(lengths) + borrowed_degrees - 2,
                                     std::numbers::ln2 / static_cast<double>(lengths.size() + 1));
  device_noise.usual_jump = median(sizes);
  device_noise.tail_weight = std::max(1.0, median(scores) / expected);
}

}  // namespace

Spread blended_spread(const Spread& history, const Spread& launches) {
  const double weight = std::min(launches.degrees, borrowed_degrees);
  const Spread blend = pool(history, {night_share * launches.variance, weight});
  // While the history is short, the launches are all that there is to know the variance by.
  return {blend.variance, std::max(blend.degrees, std::min(launches.degrees, most_launch_degrees))};
}

Spread night_spread(const Spread& history, const Spread& launches) {
  const Spread blend = blended_spread(history, launches);
  if (blend.variance >= history.variance) return blend;
  return {history.variance, history.degrees + std::min(launches.degrees, borrowed_degrees)};
}

DeviceNoise device_noise_of(std::span<const Profile* const> group) {
  std::vector<double> launch_variances;
  std::vector<double> night_variances;
  std::vector<double> changes;
  for (const Profile* series : group) {
    if (series->launch_spread.degrees > 0)
      launch_variances.push_back(series->launch_spread.variance);
    night_variances.push_back(night_spread(series->band.spread, series->launch_spread).variance);
    changes.push_back(series->tonight.level - series->band.centre);
  }
  DeviceNoise device_noise;
  if (launch_variances.size() > 1) {
    const auto others = static_cast<double>(launch_variances.size() - 1);
    device_noise.launch_spread = {median(launch_variances), std::min(2 * others, borrowed_degrees)};
  }
  device_noise.night_deviation = std::sqrt(median(night_variances));
  if (changes.size() > 1) {
    // Without the largest, so that no series is its own excuse.
    std::sort(changes.begin(), changes.end());
    device_noise.shared_rise = std::max(quantile({changes.begin(), changes.end() - 1}, 0.8), 0.0);
    device_noise.shared_fall = std::max(-quantile({changes.begin() + 1, changes.end()}, 0.2), 0.0);
  }
  learn_tails(group, device_noise);
  return device_noise;
}

}  // namespace kerf
