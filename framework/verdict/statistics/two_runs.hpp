// Compares two runs, of which nothing is known but their launches.
#pragma once

#include <span>
#include <vector>

#include "verdict/statistics/finding.hpp"

namespace kerf {

// The launch medians of one metric of one case in each run.
struct LaunchSets {
  std::vector<double> base;
  std::vector<double> fresh;
  double threshold;
  int group = 0;            // sets of one device and metric, which tell each other how noisy it is
  double unseen_noise = 0;  // as in MetricSeries
};

// One finding a set, in order. False alarms are controlled over the whole span.
std::vector<Finding> compare_launches(std::span<const LaunchSets> sets);

}  // namespace kerf
