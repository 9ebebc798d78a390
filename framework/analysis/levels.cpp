#include "analysis/levels.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

#include "core/order_statistics.hpp"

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

}  // namespace kerf
