// Reads a result's samples back.
#pragma once

#include "base/result.hpp"
#include "base/run.hpp"
#include "results/store/database.hpp"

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

// A launch that has no time on the result's clock is left out, and so is such a sample.
SampledResult read_sampled(Database& database, ResultId id);

// Every stored sample of a result, with the number of its launch.
std::vector<std::pair<std::int64_t, Times>> read_samples(Database& database, ResultId id);

}  // namespace kerf
