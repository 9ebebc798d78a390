// Decides whether, and for how long, a launch's iterations hold their queue back.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>

#include "worker/measure/stopwatch.hpp"

namespace kerf {

class Holdback {
 public:
  // Until this call nothing is held: a first iteration may load modules, which waits for the
  // device. `enqueue_ns` is of a later one.
  void begin(double enqueue_ns) {
    constexpr double shortest_ns = 10e6;
    constexpr double longest_ns = 1e9;
    const double limit_ns = std::min(shortest_ns + 2 * enqueue_ns, longest_ns);
    limit_ = std::chrono::nanoseconds(static_cast<std::int64_t>(limit_ns));
  }

  Stopwatch::Hold limit() const { return limit_; }

  // Whether the iteration counts. A lapse now and then is a busy host. Many show that `run` waits
  // for the device behind kerf's back, and then the holding ends.
  bool accept(const HostTimes& times) {
    if (!limit_) return true;
    ++held_;
    if (!times.lapsed) return true;
    ++lapses_;
    given_up_ = lapses_ >= 3 && 4 * lapses_ > held_;
    if (given_up_) limit_.reset();
    return false;
  }

  bool has_given_up() const { return given_up_; }

 private:
  Stopwatch::Hold limit_;
  std::size_t held_ = 0;
  std::size_t lapses_ = 0;
  bool given_up_ = false;
};

}  // namespace kerf
