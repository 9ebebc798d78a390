#include "analysis/baseline.hpp"

#include <cmath>
#include <cstddef>
#include <utility>

#include "core/order_statistics.hpp"

namespace kerf {

Baseline sift_nights(std::vector<EarlierNight> nights, double threshold) {
  constexpr int nights_to_clear = 3;
  Baseline baseline;
  std::vector<double> levels;  // of the history
  double halfway = 0;          // between the baseline and the standing regression
  int nights_back = 0;
  for (EarlierNight& each : nights) {
    const double level = median(each.night.launches);
    if (each.flagged) {
      const double base = levels.empty() ? 0 : median(levels);
      if (base <= 0) continue;
      // A flag raised against an older baseline may mean nothing against this one.
      if (level > base * (1 + threshold)) {
        baseline.standing = level / base;
        halfway = std::sqrt(level * base);
        nights_back = 0;
        continue;
      }
    }
    if (baseline.standing) {
      nights_back = level > halfway ? 0 : nights_back + 1;
      if (nights_back == 0) continue;
      if (nights_back == nights_to_clear) baseline.standing.reset();
    }
    levels.push_back(level);
    baseline.history.push_back(std::move(each.night));
  }
  auto& history = baseline.history;
  if (history.size() > history_nights) {
    history.erase(history.begin(), history.end() - static_cast<std::ptrdiff_t>(history_nights));
  }
  return baseline;
}

}  // namespace kerf
