#include "verdict/statistics/two_runs.hpp"

#include "verdict/statistics/nightly.hpp"

namespace kerf {

// A run is a history of one night, so `compare BASE NEW` and a second night agree.
std::vector<Finding> compare_launches(std::span<const LaunchSets> sets) {
  std::vector<MetricSeries> all_series;
  all_series.reserve(sets.size());
  for (const LaunchSets& set : sets) {
    all_series.push_back({.group = set.group,
                          .history = {{0, set.base}},
                          .tonight = set.fresh,
                          .confirmation = {},
                          .standing = std::nullopt,
                          .threshold = set.threshold,
                          .unseen_noise = set.unseen_noise});
  }
  return judge_night(all_series);
}

}  // namespace kerf
