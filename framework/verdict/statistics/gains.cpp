#include "verdict/statistics/gains.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "base/order_statistics.hpp"
#include "verdict/statistics/levels.hpp"

namespace kerf {
namespace {

constexpr double lucky_share = 0.1;  // of the nights before a gain, which may be as fast
constexpr double least_gain_deviations = 4;

double median_of(std::span<const double> levels) { return median({levels.begin(), levels.end()}); }

// How far the levels from `first` on lie below those before; 0 unless that is a lasting gain.
double gain_at(std::span<const double> levels, std::size_t first, double least) {
  const auto before = levels.first(first);
  const auto trial = levels.subspan(first, nights_to_last);
  const double slowest = std::ranges::max(trial);
  const auto as_fast = std::ranges::count_if(before, [&](double each) { return each <= slowest; });
  if (static_cast<double>(as_fast) > lucky_share * static_cast<double>(before.size())) return 0;
  const double gain = median_of(before) - median_of(trial);
  return gain > least && slowest < median_of(before) - gain / 2 ? gain : 0;
}

}  // namespace

void follow_gains(std::vector<Night>& history, double threshold) {
  if (history.size() <= nights_to_last) return;
  std::vector<double> levels;
  for (const Night& night : history) {
    const double level = median(night.launches);
    if (!(level > 0)) return;
    levels.push_back(std::log(level));
  }
  const double least =
      std::max(std::log1p(threshold), least_gain_deviations * deviation_from_moves(levels));
  for (std::size_t first = 1; first + nights_to_last <= levels.size(); ++first) {
    const double gain = gain_at(levels, first, least);
    for (std::size_t at = 0; gain > 0 && at < first; ++at) {
      levels[at] -= gain;
      for (double& launch : history[at].launches) launch *= std::exp(-gain);
    }
  }
}

}  // namespace kerf
