// Stores runs whose devices, drivers and times a test chooses.
#pragma once

#include <random>
#include <string>
#include <vector>

#include "base/run.hpp"
#include "support/sandbox.hpp"

namespace kerf::test {

struct Plant {
  std::string name;  // with its parameters, as in f/n:1
  double time_ns = 100;
  std::string device = "One";
  std::string version = "1.0";
  std::string hash = "same";
  Status status = Status::ok;
  Clock clock = Clock::device;
  std::string message;
  std::string backend = "opencl";
  std::vector<Metric> metrics;  // of the first launch
};

// Markup of every kind that kerf writes, and bytes that some of them cannot hold.
inline const std::string hostile_text =
    "</script><img src=x onerror=window.owned=1><!-- ]]> &amp; \"' |\\| `` *a* [b](c) @d #1 "
    ":smile: "
    "/* scripts */ \x1b\xef\xbf\xbf é";

class Planted : public Sandbox {
 protected:
  // The run is a day after the last one. Each result has five launches within 0.3% of its time, of
  // seven samples each, and moves 1,000 bytes.
  void plant(const std::vector<Plant>& plants, kerf::Run run = {});

  int day = 0;  // of the last run

 private:
  std::mt19937 random_{1};
};

}  // namespace kerf::test
