// Where a run's time went.
#pragma once

#include <array>
#include <chrono>
#include <string_view>
#include <utility>

namespace kerf {

struct TimeSpent {
  using Duration = std::chrono::nanoseconds;
  Duration start_up{};  // finding devices and cases, checking timers, starting and ending workers
  Duration compiling{};
  Duration setup{};      // and teardown
  Duration measuring{};  // warm-up and `reset` too
  Duration verifying{};
  Duration storing{};
  bool operator==(const TimeSpent&) const = default;
};

inline constexpr std::array<std::pair<std::string_view, TimeSpent::Duration TimeSpent::*>, 6>
    each_activity{{{"start_up", &TimeSpent::start_up},
                   {"compiling", &TimeSpent::compiling},
                   {"setup", &TimeSpent::setup},
                   {"measuring", &TimeSpent::measuring},
                   {"verifying", &TimeSpent::verifying},
                   {"storing", &TimeSpent::storing}}};

inline TimeSpent& operator+=(TimeSpent& sum, const TimeSpent& part) {
  for (const auto& activity : each_activity) sum.*activity.second += part.*activity.second;
  return sum;
}

// Adds its own lifetime to a sum.
class ScopedTimer {
 public:
  explicit ScopedTimer(TimeSpent::Duration& sum) : sum_(sum) {}
  ScopedTimer(const ScopedTimer&) = delete;
  ScopedTimer& operator=(const ScopedTimer&) = delete;
  ~ScopedTimer() { sum_ += std::chrono::steady_clock::now() - start_; }

 private:
  TimeSpent::Duration& sum_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace kerf
