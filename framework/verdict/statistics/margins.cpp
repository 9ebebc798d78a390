#include "verdict/statistics/margins.hpp"

#include <algorithm>
#include <cmath>

#include "verdict/statistics/distributions.hpp"

namespace kerf {
namespace {

// On the log scale. Suspicion alone, of the launches or the machine, excuses no more than 1.8x;
// an odd launch against a long history, 2.1x.
constexpr double unproven_noise_limit = 0.6;
constexpr double odd_launch_limit = 0.75;

// A period that the device has not shown before excuses 1.35x at most, and no more than this many
// of its deviations, so that a quiet device gets no such excuse.
constexpr double slow_period_limit = 0.3;
constexpr double slow_period_deviations = 8;

enum class Caution { full, least };

// The variance of tonight's level about the forecast. The least caution takes the launches at their
// word: as independent, which halves what they suggest, and as no less telling than the history.
Spread uncertainty_of(const Profile& profile, const Forecast& forecast,
                      const DeviceNoise& device_noise, Caution caution) {
  const Spread& own = profile.launch_spread;
  const Spread launches = own.degrees > 0 ? pool(own, device_noise.launch_spread) : own;
  const Spread& history = forecast.band.spread;
  Spread spread = caution == Caution::full
                      ? night_spread(history, launches)
                      : blended_spread(history, {launches.variance / 2, launches.degrees});
  spread.variance *= 1 + forecast.leverage;
  const double fewer = 1 / static_cast<double>(profile.tonight.count) - 1 / profile.usual_count;
  spread.variance += 1.5 * launches.variance * std::max(fewer, 0.0);
  return spread;
}

double margin_at(const Spread& uncertainty, double tail) {
  return t_critical(uncertainty.degrees, tail) * std::sqrt(uncertainty.variance);
}

// Most of a night's launches can be odd at once. The one that is not gives them away, by reaching
// toward the other side.
double with_odd_launches(double margin, const Profile& profile, bool slower) {
  const Launches& tonight = profile.tonight;
  double reach = tonight.slowest - tonight.median;
  if (slower) {
    // One far below the history was lucky itself, and is no sign of the old level.
    const bool ordinary = tonight.fastest > profile.band.centre - margin;
    reach = ordinary ? tonight.second - tonight.fastest : 0;
    if (!profile.is_long()) reach += profile.usual_excess;
  }
  const double limit = profile.is_long() ? odd_launch_limit : unproven_noise_limit;
  return std::min(std::hypot(margin, 1.1 * reach), limit);
}

double with_shared_slowdown(double margin, const DeviceNoise& device_noise, bool slower) {
  const double shared = slower ? device_noise.shared_rise : device_noise.shared_fall;
  return std::min(
      {margin + shared, slow_period_limit, slow_period_deviations * device_noise.night_deviation});
}

// Squared, because the bar lies much farther out in the tail than the median night's jump.
double with_heavy_tails(double margin, const DeviceNoise& device_noise) {
  return std::min(margin * device_noise.tail_weight * device_noise.tail_weight,
                  2 * device_noise.usual_jump);
}

}  // namespace

std::optional<Margins> margins_of(const Profile& profile, const Forecast& forecast,
                                  const DeviceNoise& device_noise, std::size_t all_series) {
  const Spread uncertainty = uncertainty_of(profile, forecast, device_noise, Caution::full);
  if (uncertainty.degrees < 2) return std::nullopt;
  const double error = std::sqrt(uncertainty.variance);
  const bool slower = profile.tonight.level >= forecast.band.centre;

  const double tail = false_alarms / static_cast<double>(all_series);
  double normal = margin_at(uncertainty, tail);
  if (!profile.is_long() && normal > unproven_noise_limit) {
    const Spread least = uncertainty_of(profile, forecast, device_noise, Caution::least);
    normal = std::min(normal, std::max(margin_at(least, tail), unproven_noise_limit));
  }
  // A return to a level that the history has held is the end of a lucky period.
  const double held = slower ? forecast.band.held + error : 0;

  // Real noise is not normal: each of its known habits sets a floor under the margin.
  const double among_all = std::max({normal, held, with_odd_launches(normal, profile, slower),
                                     with_shared_slowdown(normal, device_noise, slower),
                                     with_heavy_tails(normal, device_noise)});
  const double alone = std::max(std::min(margin_at(uncertainty, false_alarms), normal), held);
  return Margins{error, alone, among_all};
}

}  // namespace kerf
