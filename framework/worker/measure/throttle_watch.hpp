// Marks the samples that were taken while the card held its clocks down.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <vector>

#include "base/launch.hpp"
#include "worker/device/monitor.hpp"

namespace kerf {

// The card is asked between iterations, and at most once a millisecond. A sample is marked if it
// said so the last time before the sample, or the first time after.
class ThrottleWatch {
 public:
  // `monitor` may be null.
  explicit ThrottleWatch(const Monitor* monitor)
      : monitor_(monitor), was_throttled_(monitor != nullptr && monitor->is_throttled()) {}

  void after_sample(std::vector<Times>& samples) {
    if (monitor_ != nullptr && Steady::now() >= next_look_) look(samples);
  }

  // After the last sample.
  void look(std::vector<Times>& samples) {
    if (monitor_ == nullptr || marked_ == samples.size()) return;
    const auto start = Steady::now();
    const bool throttled = monitor_->is_throttled();
    for (; marked_ < samples.size(); ++marked_) {
      samples[marked_].throttled = throttled || was_throttled_;
    }
    was_throttled_ = throttled;
    // Where asking is slow, it must not take the time from the samples.
    const auto end = Steady::now();
    next_look_ = end + std::max<Steady::duration>(std::chrono::milliseconds(1), 10 * (end - start));
  }

 private:
  using Steady = std::chrono::steady_clock;

  const Monitor* monitor_;
  bool was_throttled_;
  std::size_t marked_ = 0;
  Steady::time_point next_look_ = Steady::now();
};

}  // namespace kerf
