// Parts a series' earlier nights into its baseline and the nights of its regressions.
#pragma once

#include <optional>
#include <vector>

#include "analysis/nightly.hpp"

namespace kerf {

struct EarlierNight {
  Night night;  // with one launch or more
  bool flagged = false;
};

struct Baseline {
  std::vector<Night> history;      // the newest `history_nights` at most
  std::optional<double> standing;  // as in MetricSeries
};

// `nights` are oldest first. A flagged regression stands until three nights in a row are nearer to
// the baseline than to it. Until then a night nearer to it is left out, flagged or not: one lucky,
// muted or unjudged night must not let the slow ones after it in.
Baseline sift_nights(std::vector<EarlierNight> nights, double threshold);

}  // namespace kerf
