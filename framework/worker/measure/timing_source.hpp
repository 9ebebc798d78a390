// Which commands an iteration ran, when, and on which clock. A launch has one source of this.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/launch.hpp"
#include "worker/device/queue.hpp"
#include "worker/measure/shares.hpp"
#include "worker/measure/workload.hpp"

namespace kerf {

struct DeviceTimes {
  double device_ns = 0;
  double span_ns = 0;
};

// Nothing if a stamp is zero, reversed or overlaps the command before it, or if the commands
// outlast the host's wait for them, as they seem to after a counter has wrapped. `tick_ns` is the
// timer's step: a command may last no time at all only on a coarse timer.
std::optional<DeviceTimes> read_stamps(std::span<const Stamps> commands, double wall_ns,
                                       double tick_ns);

// The same for the commands of several queues, which may overlap.
std::optional<DeviceTimes> read_trace(std::span<const Stamps> commands, double wall_ns,
                                      double tick_ns);

// Decides whether, and for how long, the queue is held back while an iteration is enqueued.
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

  // Whether the iteration counts. A hold that times out now and then is a busy host. Many show that
  // `run` waits for the device where kerf cannot see it, and then the holding ends.
  bool accept(const HostTimes& times) {
    if (!limit_) return true;
    ++held_;
    if (!times.timed_out) return true;
    ++timeouts_;
    given_up_ = timeouts_ >= 3 && 4 * timeouts_ > held_;
    if (given_up_) limit_.reset();
    return false;
  }

  bool has_given_up() const { return given_up_; }

 private:
  Stopwatch::Hold limit_;
  std::size_t held_ = 0;
  std::size_t timeouts_ = 0;
  bool given_up_ = false;
};

// What a source's device times are like.
struct ClockTraits {
  Clock clock = Clock::device;
  bool is_brief = false;  // as in Samples
  // Above 1, a short case's sample is the mean of up to so many iterations, and never a batch.
  std::size_t most_averaged = 1;
  bool has_only_host_times = false;
  bool can_pause = false;  // its tracer, which then leaves no cost in the host's times
};

class TimingSource : public Handle {
 public:
  // The spans are valid until the next call of the source.
  struct Reading {
    HostTimes host;
    std::optional<DeviceTimes> device;  // absent if the stamps cannot be true
    std::span<const Stamps> stamps;
    std::span<const Label* const> labels;
  };

  // Times what `issue` enqueues. Nothing if that has to be done again.
  virtual std::optional<Reading> time(const std::function<void()>& issue) = 0;

  // Waits for the commands that were issued outside `time`, and forgets them.
  virtual void drain() = 0;
  virtual void wait() { drain(); }  // where a `drain` follows before the next `time`

  virtual ClockTraits traits() const { return {}; }

  // Whether one reading can take in several calls of `run`.
  virtual bool can_batch() const { return true; }

  virtual void pause(bool /*is_paused*/) {}

  // From the second iteration on, of which this is the enqueue time.
  virtual void begin_warm_up(double /*enqueue_ns*/) {}

  // The source that takes its place if it saw nothing of the first iteration; null if none does.
  virtual std::unique_ptr<TimingSource> fallback() const { return nullptr; }

  // Completes "most samples had ...".
  virtual const char* untrue_stamps() const = 0;

  // Signs of work that the device time leaves out.
  struct StrayWork {
    std::string warning;             // empty if there is none
    bool only_in_wall_time = false;  // the device time holds none of it, and the wall time does
  };
  virtual StrayWork find_stray_work(const Shares& /*shares*/, const Times& /*medians*/) {
    return {};
  }

  virtual void report(const Shares& shares, LaunchOutcome& outcome) const = 0;
};

// Adds to `context` why the back end's activity records are not used, if so. `settings` and the
// instruments must outlive the source.
std::unique_ptr<TimingSource> choose_timing_source(const Instruments& instruments, Clock clock,
                                                   const LaunchSettings& settings,
                                                   Context& context);

// A source that sees no command, and only waits for the queue.
std::unique_ptr<TimingSource> time_by_wall_clock(const Instruments& instruments);

}  // namespace kerf
