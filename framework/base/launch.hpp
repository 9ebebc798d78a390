// Samples, and what a worker is told and tells about one launch of a case.
#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/device.hpp"
#include "base/status.hpp"
#include "base/tuning_settings.hpp"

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

// Open keys and values that explain a change.
using Context = std::map<std::string, std::string>;

// One sample, or the medians of several. A time that is unknown or untrue is absent.
struct Times {
  std::optional<double> device_ns;
  std::optional<double> span_ns;
  std::optional<double> wall_ns;
  std::optional<double> enqueue_ns;
  bool throttled = false;  // of a sample: the card was holding its clocks down
  bool rejected = false;   // of a sample: its device stamps were untrue
  bool operator==(const Times&) const = default;
};

inline constexpr std::array each_time{&Times::device_ns, &Times::span_ns, &Times::wall_ns,
                                      &Times::enqueue_ns};

// Which of the times is the headline. `records` is the device time too, but by a driver's activity
// records, which lack what events add.
enum class Clock { device, span, wall, records };

constexpr auto spellings(Clock /*tag*/) {
  return std::to_array<std::string_view>({"device", "span", "wall", "cupti"});
}

constexpr bool is_device_time(Clock clock) {
  return clock == Clock::device || clock == Clock::records;
}

// Keys of a result's context, with the reason why its device has no such figures.
inline constexpr const char* no_records_key = "no_cupti";
inline constexpr const char* no_counters_key = "no_counters";
// It is there if each launch had its memory at a new, random place.
inline constexpr const char* placement_key = "placement";

enum class Better { lower, higher };

constexpr auto spellings(Better /*tag*/) {
  return std::to_array<std::string_view>({"lower", "higher"});
}

// A figure beside the times, such as a case's own counter.
struct Metric {
  std::string name;
  std::string unit;
  Better better = Better::lower;
  double value = 0;
  bool operator==(const Metric&) const = default;
};

// A driver's records cost the host time, some of it for the rest of the process's life. So where
// they give the device time, a launch takes its wall and enqueue times in a pass of their own.
enum class Pass { main, untraced };

constexpr auto spellings(Pass /*tag*/) {
  return std::to_array<std::string_view>({"main", "untraced"});
}

struct LaunchSettings {
  TimerQuality timer;
  std::chrono::nanoseconds warm_up = std::chrono::milliseconds(10);
  bool fixed_warm_up = false;          // the user chose it, so no launch shortens it
  std::uint64_t cold_cache_bytes = 0;  // unless 0, so large a cache is flushed before each `run`
  bool guard_zones = false;
  bool once = false;       // the first iteration is the only one, and its times are the one sample
  bool is_first = false;   // of its case, and so the one for checks that need no repeating
  bool counters = false;   // a pass with the hardware's counters follows the samples
  bool sustained = false;  // the samples are taken once the device has settled under load
  bool draws_placement = true;
  Pass pass = Pass::main;
  TuningSettings tuning;
  bool operator==(const LaunchSettings&) const = default;
};

// An order to take samples until the time is up, within the bounds on their number.
struct Slice {
  std::chrono::nanoseconds time = std::chrono::milliseconds(50);
  std::size_t fewest_samples = 3;
  std::size_t most_samples = 200;
  // Unless 0, the slice ends early once the median's standard error is within this share of it.
  double precision = 0;
  bool operator==(const Slice&) const = default;
};

// What a launch hands over when it is warm, and after each slice.
struct Samples {
  std::vector<Times> samples;
  // The host's load cannot affect the times that count, so short slices do.
  bool is_brief = false;
  bool operator==(const Samples&) const = default;
};

struct MeasureOptions {
  std::chrono::nanoseconds timeout = std::chrono::seconds(60);  // for each launch
  LaunchSettings launch;                                        // the runner fills in the timer
  Slice slice;
  bool fixed_sample_time = false;  // the user chose it, so no launch ends sooner
  bool drop_throttled = false;
  bool finds_peaks = false;       // of each device, for the results that declare their work
  bool notes_files = false;       // that a program uses, which takes a walk through its folders
  bool measures_control = false;  // beside the launches, for the gate
  // Unless so, a worker runs only kerf's host code, which keeps to one queue and leaves no thread.
  bool runs_user_code = true;
  bool isolate = false;              // a worker for each launch
  std::vector<std::string> wrapper;  // a command to start workers under, such as `gdb --args`
};

struct LaunchOutcome {
  Status status = Status::ok;
  std::string message;  // why it is not ok
  std::vector<std::string> warnings;
  Clock clock = Clock::device;
  bool verified = false;
  std::optional<double> bytes;
  std::optional<double> flops;
  std::vector<Metric> metrics;
  Context context;
  std::size_t card_processes = 0;  // kerf's own too; 0 if unknown
  TimeSpent spent;
  Failure failure = Failure::other;
  std::vector<std::string> files;    // of the build, that it used
  std::string build_gap;             // why some of those cannot be known, if so
  bool has_only_host_times = false;  // an untraced pass, which the main one has to follow
  bool has_used_records = false;     // whatever its clock
  bool operator==(const LaunchOutcome&) const = default;
};

}  // namespace kerf
