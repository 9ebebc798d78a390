// All that the page of `kerf report` shows.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/comparison.hpp"
#include "core/matrix.hpp"

namespace kerf {

struct SampledLaunch {
  double median_ns = 0;
  bool confirmation = false;
  std::size_t taken = 0;
  std::vector<double> samples_ns;  // rising; none once they are pruned
};

// A result down to its samples, on its own clock.
struct SampledResult {
  RunId run = 0;
  Clock clock = Clock::device;
  std::string message;
  std::string output;
  std::vector<SampledLaunch> launches;
};

struct Overview {
  std::string kerf_version;
  std::vector<Run> runs;
  Run run;  // the one that is judged
  std::string heading;
  std::vector<Comparison> comparisons;
  std::vector<SeriesHistory> histories;
  // The new and base result of each comparison; of any other series, its last two.
  std::map<ResultId, SampledResult> sampled;
  std::vector<Matrix> matrices;  // of the devices, then of each one's drivers
};

}  // namespace kerf
