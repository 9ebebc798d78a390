// A result with every sample of its launches.
#pragma once

#include "core/run.hpp"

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

}  // namespace kerf
