// Picks the fastest of the cases that do the same work under different settings.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/result.hpp"

namespace kerf {

// It points into the results.
struct BestSetting {
  std::string problem;  // the cases' name without their settings
  const Result* fastest = nullptr;
  double time_ns = 0;
  double next_time_ns = 0;
  // Those that may be as fast: their launches overlap with the fastest's, or are too few to tell.
  std::vector<const Result*> rivals;
};

// The parameters of a case that are settings: as its suite or its `tune:` tags say, or else by
// their names.
std::vector<Param> setting_of(const Result& result);

// One for each problem and device of which two settings or more were measured.
std::vector<BestSetting> best_settings(std::span<const Result> results);

}  // namespace kerf
