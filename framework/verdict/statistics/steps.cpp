#include "verdict/statistics/steps.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/order_statistics.hpp"
#include "verdict/statistics/launches.hpp"
#include "verdict/statistics/mixed_steps.hpp"
#include "verdict/statistics/segments.hpp"

namespace kerf {
namespace {

// On the log scale. Nobody acts on less, however quiet the device.
constexpr double least_change = 0.01;
constexpr double least_deviation = 1e-4;

constexpr double clearly_steadier = 0.7;

// From the differences between neighbours, which steps and drift hardly touch.
double deviation_of(const std::vector<double>& levels) {
  std::vector<double> jumps;
  for (std::size_t i = 1; i < levels.size(); ++i)
    jumps.push_back(std::abs(levels[i] - levels[i - 1]));
  // Steps and odd nights must not count in full. On a coarse timer most jumps are zero, and only a
  // high quantile sees the noise; in a short series that quantile would be the step itself.
  const double high = jumps.size() < 30 ? 0 : quantile(jumps, 0.9);
  const double ceiling = std::max(2.4 * quantile(jumps, 0.7), high);
  double squares = 0;
  for (const double jump : jumps) squares += std::pow(std::min(jump, ceiling), 2);
  return std::max(std::sqrt(squares / static_cast<double>(2 * jumps.size())), least_deviation);
}

// The nights that have a level, on the log scale.
struct Series {
  std::vector<std::size_t> indices;  // in the caller's list
  std::vector<double> levels;
  double deviation = 0;
};

// Follows the mean of each night's launches, unless the faster ones are clearly steadier, as they
// are where launches come in two speeds. No levels if there are too few for a step.
Series series_of(std::span<const std::vector<double>> nights) {
  Series series;
  std::vector<Launches> summaries;
  for (std::size_t i = 0; i < nights.size(); ++i) {
    const auto launches = summarise_launches(nights[i]);
    if (!launches) continue;
    series.indices.push_back(i);
    summaries.push_back(*launches);
  }
  if (summaries.size() < 2 * shortest_segment) return series;
  for (const auto measure : {&Launches::mean, &Launches::level, &Launches::fastest}) {
    std::vector<double> levels;
    levels.reserve(summaries.size());
    for (const Launches& launches : summaries) levels.push_back(launches.*measure);
    const double deviation = deviation_of(levels);
    if (!series.levels.empty() && deviation >= clearly_steadier * series.deviation) continue;
    series.levels = std::move(levels);
    series.deviation = deviation;
  }
  return series;
}

// Pulls one or two odd nights toward their neighbours. A running median keeps the edge of a step.
std::vector<double> without_odd_nights(const std::vector<double>& levels, double deviation) {
  constexpr std::size_t window = 2 * shortest_segment - 1;
  std::vector<double> tamed;
  tamed.reserve(levels.size());
  for (std::size_t i = 0; i < levels.size(); ++i) {
    const std::size_t first = std::min(i - std::min(i, window / 2), levels.size() - window);
    const double* const begin = levels.data() + first;
    const double local = median({begin, begin + window});
    tamed.push_back(std::clamp(levels[i], local - 2 * deviation, local + 2 * deviation));
  }
  return tamed;
}

// The variance that counts for the mean of many nights: more than one night's, if noise lingers.
double lasting_variance(const std::vector<double>& levels, const std::vector<Segment>& segments) {
  double squares = 0;
  double products = 0;
  for (const Segment& part : segments) {
    double previous = 0;
    for (std::size_t i = part.begin; i < part.end; ++i) {
      const double residual = levels[i] - part.at(i);
      squares += residual * residual;
      products += residual * previous;
      previous = residual;
    }
  }
  if (squares == 0) return 0;
  const auto degrees = static_cast<double>(levels.size() - segments.size());
  // Less its standard error, so that a chance correlation costs nothing.
  const double memory = std::clamp(products / squares - 1 / std::sqrt(degrees), 0.0, 0.7);
  return squares / degrees * (1 + memory) / (1 - memory);
}

std::vector<Segment> segments_of(const std::vector<double>& raw, double deviation) {
  const std::vector<double> levels = without_odd_nights(raw, deviation);
  const auto count = static_cast<double>(levels.size());
  // A longer series has more places for a false step, and a short one knows its noise less well.
  const double price = 2 * std::log(count) + 9 + 100 / count;
  const double first = deviation * deviation;
  const std::vector<Segment> segments = segment(levels, price * first);
  const double second = lasting_variance(levels, segments);
  return segment(levels, price * std::max(second, first));
}

// Its positions are those in `series.levels`.
Changes fitted_changes(const Series& series) {
  const double deviation = series.deviation;
  const std::vector<Segment> segments = segments_of(series.levels, deviation);

  Changes changes;
  double steepest = least_change;
  for (std::size_t i = 0; i < segments.size(); ++i) {
    const Segment& part = segments[i];
    const double rise = part.at(part.end - 1) - part.at(part.begin);
    if (std::abs(rise) > steepest) {
      steepest = std::abs(rise);
      changes.drift = {part.begin, part.end - 1, std::exp(rise)};
    }
    if (i == 0) continue;
    const Segment& before = segments[i - 1];
    const double jump = part.at(part.begin) - before.at(part.begin - 1);
    // Where a drift begins or ends, the two fits meet with a gap that is only their noise.
    const bool bend = part.slope != 0 || before.slope != 0;
    const double least = bend ? std::max(least_change, 2.5 * deviation) : least_change;
    if (std::abs(jump) > least) changes.steps.push_back({part.begin, std::exp(jump)});
  }
  return changes;
}

// A fit takes a spell at another speed for steps, and misses or smears a shift of all speeds.
void allow_for_speeds(std::span<const double> levels, Changes& changes) {
  const std::vector<Step> fitted = changes.steps;
  const auto are_near = [](const Step& a, const Step& b, std::size_t nights) {
    return std::max(a.index, b.index) - std::min(a.index, b.index) < nights;
  };
  std::erase_if(changes.steps, [&](const Step& step) {
    const auto undoes_it = [&](const Step& other) {
      return are_near(step, other, mixed_window / 2) && (other.ratio > 1) != (step.ratio > 1);
    };
    return std::ranges::any_of(fitted, undoes_it) && is_switch(levels, step);
  });
  const std::optional<Drift> drift = changes.drift;
  for (const Step& shift : find_shifts(levels)) {
    if (drift && drift->first < shift.index && shift.index <= drift->last) {
      const double slope = std::log(drift->ratio) / static_cast<double>(drift->last - drift->first);
      if (std::abs(std::log(shift.ratio)) < 2 * mixed_window * std::abs(slope)) continue;
      changes.drift.reset();
    }
    std::erase_if(changes.steps, [&](const Step& step) {
      return are_near(step, shift, mixed_window / 4) && (step.ratio > 1) == (shift.ratio > 1);
    });
    changes.steps.push_back(shift);
  }
  std::ranges::sort(changes.steps, {}, &Step::index);
}

}  // namespace

Changes find_changes(std::span<const std::vector<double>> nights) {
  const Series series = series_of(nights);
  if (series.levels.empty()) return {};
  Changes changes = fitted_changes(series);
  if (switches_speeds(series.levels)) allow_for_speeds(series.levels, changes);
  for (Step& step : changes.steps) step.index = series.indices[step.index];
  if (auto& drift = changes.drift) {
    drift->first = series.indices[drift->first];
    drift->last = series.indices[drift->last];
  }
  return changes;
}

}  // namespace kerf
