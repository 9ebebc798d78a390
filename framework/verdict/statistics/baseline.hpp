// Parts a series' earlier nights into its baseline and the nights of its regressions.
#pragma once

#include <vector>

#include "verdict/statistics/nightly.hpp"

namespace kerf {

struct EarlierNight {
  Night night;  // with one launch or more
  bool flagged = false;
  bool is_noise = false;  // as in PastLevel
};

// Gives `series` all that it knows of its earlier nights, which are oldest first. Its threshold
// must be set.
//
// A flagged regression stands until three nights in a row are nearer to the baseline than to it.
// Until then a night nearer to it is left out, flagged or not: one lucky, muted or unjudged night
// must not let the slow ones after it in. So are the slow nights that led up to the flag.
void sift_nights(std::vector<EarlierNight> nights, MetricSeries& series);

}  // namespace kerf
