#include "analysis/climate.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <unordered_map>
#include <vector>

#include "analysis/distributions.hpp"
#include "core/order_statistics.hpp"

namespace kerf {
namespace {

// Independent launches would give 0.3 for five, but those of one night share that hour's machine.
constexpr double night_share = 0.6;

// What the launches count for beside the history, and the group beside one track.
constexpr double borrowed_degrees = 4;

// However many launches there are, `night_share` stays a guess.
constexpr double most_launch_degrees = 10;

constexpr std::size_t fewest_nights = 10;

struct Jump {
  double size = 0;
  double score = 0;
  double tracks = 0;
};

// Holds each night against the track's other nights, as tonight will be held against them all.
void record_jumps(const Profile& track, std::unordered_map<std::int64_t, Jump>& largest) {
  const auto count = static_cast<double>(track.levels.size());
  const double mean = std::accumulate(track.levels.begin(), track.levels.end(), 0.0) / count;
  double squares = 0;
  for (const double level : track.levels) squares += (level - mean) * (level - mean);
  for (std::size_t night = 0; night < track.levels.size(); ++night) {
    const double size = track.levels[night] - mean;
    const double own = size * size * count / (count - 1);
    const Spread others{std::max(squares - own, 0.0) / (count - 2), count - 2};
    const double variance = std::max(night_spread(others, track.launch_spread).variance, 1e-12);
    Jump& jump = largest[track.runs[night]];
    jump.size = std::max(jump.size, size);
    if (size > 0) jump.score = std::max(jump.score, std::sqrt(own / variance));
    ++jump.tracks;
  }
}

void learn_tails(std::span<const Profile* const> group, Climate& climate) {
  std::unordered_map<std::int64_t, Jump> largest;
  std::vector<double> lengths;
  for (const Profile* track : group) {
    if (track->levels.size() < fewest_nights) continue;
    record_jumps(*track, largest);
    lengths.push_back(static_cast<double>(track->levels.size()));
  }
  // The largest of a few scores is near zero on the median night, and says nothing of the tails.
  if (lengths.size() < 5) return;
  std::vector<double> sizes;
  std::vector<double> scores;
  for (const auto& [run, jump] : largest) {
    // A flagged track keeps old nights that the rest of the group has dropped.
    if (2 * jump.tracks < static_cast<double>(lengths.size())) continue;
    sizes.push_back(jump.size);
    scores.push_back(jump.score);
  }
  if (sizes.size() < fewest_nights) return;
  const double expected = t_critical(median(lengths) + borrowed_degrees - 2,
                                     std::numbers::ln2 / static_cast<double>(lengths.size() + 1));
  climate.usual_jump = median(sizes);
  climate.tail_weight = std::max(1.0, median(scores) / expected);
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

Climate climate_of(std::span<const Profile* const> group) {
  std::vector<double> launch_variances;
  std::vector<double> night_variances;
  std::vector<double> changes;
  for (const Profile* track : group) {
    if (track->launch_spread.degrees > 0) launch_variances.push_back(track->launch_spread.variance);
    night_variances.push_back(night_spread(track->band.spread, track->launch_spread).variance);
    changes.push_back(track->tonight.level - track->band.centre);
  }
  Climate climate;
  if (launch_variances.size() > 1) {
    const auto others = static_cast<double>(launch_variances.size() - 1);
    climate.launch_spread = {median(launch_variances), std::min(2 * others, borrowed_degrees)};
  }
  climate.night_deviation = std::sqrt(median(night_variances));
  if (changes.size() > 1) {
    // Without the largest, so that no track is its own excuse.
    std::sort(changes.begin(), changes.end());
    climate.shared_rise = std::max(quantile({changes.begin(), changes.end() - 1}, 0.8), 0.0);
    climate.shared_fall = std::max(-quantile({changes.begin() + 1, changes.end()}, 0.2), 0.0);
  }
  learn_tails(group, climate);
  return climate;
}

}  // namespace kerf
