#include "verdict/statistics/baseline.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>

#include "base/order_statistics.hpp"
#include "verdict/statistics/gains.hpp"

namespace kerf {
namespace {

// The median of so many nights that it follows a lasting change, and no shorter one.
double usual_level(std::span<const double> levels) {
  const auto recent = levels.last(std::min(levels.size(), 2 * nights_to_last - 1));
  return recent.empty() ? 0 : median({recent.begin(), recent.end()});
}

}  // namespace

void sift_nights(std::vector<EarlierNight> nights, MetricSeries& series) {
  constexpr int nights_to_clear = 3;
  std::vector<Night>& history = series.history;
  std::vector<double> levels;  // of the history
  std::size_t open = 0;        // of its newest nights
  double halfway = 0;          // between the baseline and the standing regression
  int nights_back = 0;
  for (EarlierNight& each : nights) {
    const double level = median(each.night.launches);
    const double usual = usual_level(levels);
    if (level > 0)
      series.past.push_back({each.night.run, std::log(level), std::log(usual > 0 ? usual : level),
                             each.flagged, each.is_noise});
    if (each.flagged) {
      if (levels.empty()) continue;
      const std::size_t settled = std::max<std::size_t>(levels.size() - open, 1);
      const double limit = 1 + series.threshold;
      // The newest nights may hold a gain that is now lost, or the start of this very regression.
      const double recent = std::min(usual, usual_level(std::span(levels).first(settled)));
      const double base = level > limit * recent ? recent : median(levels);
      if (base <= 0) continue;
      // A flag raised against an older baseline may mean nothing against this one.
      if (level > limit * base) {
        series.standing = level / base;
        halfway = std::sqrt(level * base);
        nights_back = 0;
        while (levels.size() > settled && levels.back() > halfway) {
          levels.pop_back();
          history.pop_back();
        }
        open = 0;
        continue;
      }
    }
    if (series.standing) {
      nights_back = level > halfway ? 0 : nights_back + 1;
      if (nights_back == 0) continue;
      if (nights_back == nights_to_clear) series.standing.reset();
    }
    levels.push_back(level);
    history.push_back(std::move(each.night));
    open = each.is_noise ? 0 : std::min(open + 1, nights_to_last - 1);
  }
  series.open_nights = open;
  if (const double usual = usual_level(levels); usual > 0) {
    series.usual = std::log(usual);
  } else {
    series.past.clear();
  }
  if (history.size() > history_nights) {
    history.erase(history.begin(), history.end() - static_cast<std::ptrdiff_t>(history_nights));
  }
  follow_gains(history, series.threshold);
}

}  // namespace kerf
