#include "verdict/statistics/levels.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

#include "base/order_statistics.hpp"

namespace kerf {
namespace {

// Levels are separate if no night lies in a gap of this many usual moves from night to night.
constexpr double moves_in_gap = 10;
constexpr double least_gap = 0.03;
constexpr std::size_t fewest_in_level = 3;

using Ranked = std::vector<std::pair<double, std::size_t>>;  // log level and night, rising

struct Level {
  std::size_t first;  // positions in Ranked
  std::size_t end;
};

std::vector<Level> levels_in(const Ranked& ranked, double gap) {
  std::vector<Level> levels;
  for (std::size_t first = 0, end = 1; end <= ranked.size(); ++end) {
    if (end < ranked.size() && ranked[end].first - ranked[end - 1].first <= gap) continue;
    if (end - first >= fewest_in_level) levels.push_back({first, end});
    first = end;
  }
  return levels;
}

// The size that a share of the moves from night to night stay below.
double move_at(std::span<const double> levels, double share) {
  if (levels.size() < 2) return 0;
  std::vector<double> moves;
  moves.reserve(levels.size());
  for (std::size_t at = 1; at < levels.size(); ++at)
    moves.push_back(std::abs(levels[at] - levels[at - 1]));
  return quantile(std::move(moves), share);
}

}  // namespace

std::optional<std::vector<Night>> on_highest_level(const std::vector<Night>& history) {
  Ranked ranked;
  std::vector<double> moves;
  for (const Night& night : history) {
    const double level = night.launches.empty() ? 0 : median(night.launches);
    if (!(level > 0)) return std::nullopt;
    if (!ranked.empty()) moves.push_back(std::abs(std::log(level) - ranked.back().first));
    ranked.emplace_back(std::log(level), ranked.size());
  }
  if (ranked.size() < 2 * fewest_in_level) return std::nullopt;
  std::sort(ranked.begin(), ranked.end());
  const auto levels = levels_in(ranked, std::max(moves_in_gap * median(moves), least_gap));
  if (levels.size() < 2) return std::nullopt;

  const auto middle = [&](const Level& level) {
    return ranked[(level.first + level.end) / 2].first;
  };
  std::vector<Night> raised = history;
  for (const Level& level : levels) {
    const double factor = std::exp(middle(levels.back()) - middle(level));
    for (std::size_t at = level.first; at < level.end; ++at) {
      for (double& launch : raised[ranked[at].second].launches) launch *= factor;
    }
  }
  return raised;
}

// The divisors are the same quantiles of the moves of normal noise, in its deviations.
double deviation_from_moves(std::span<const double> levels) { return move_at(levels, 0.8) / 1.81; }

double deviation_within_speeds(std::span<const double> levels) {
  return move_at(levels, 0.25) / 0.45;
}

std::vector<Speed> speeds_in(std::span<const double> levels) {
  constexpr double deviations_in_gap = 2;
  constexpr std::size_t fewest_visits = 3;
  constexpr double stray_share = 0.05;
  Ranked ranked;
  for (const double level : levels) ranked.emplace_back(level, ranked.size());
  std::sort(ranked.begin(), ranked.end());
  const double gap = std::max(deviations_in_gap * deviation_within_speeds(levels), least_gap);
  std::vector<Speed> speeds;
  std::size_t strays = levels.size();
  for (const Level& level : levels_in(ranked, gap)) {
    const Speed speed{ranked[level.first].first, ranked[(level.first + level.end) / 2].first,
                      ranked[level.end - 1].first};
    const auto is_at = [&](double each) { return speed.fastest <= each && each <= speed.slowest; };
    std::size_t visits = 0;
    for (std::size_t at = 0; at < levels.size(); ++at)
      visits += is_at(levels[at]) && (at == 0 || !is_at(levels[at - 1])) ? 1 : 0;
    if (visits < fewest_visits) continue;
    speeds.push_back(speed);
    strays -= level.end - level.first;
  }
  if (speeds.size() < 2 ||
      static_cast<double>(strays) > stray_share * static_cast<double>(levels.size()))
    speeds.clear();
  return speeds;
}

}  // namespace kerf
