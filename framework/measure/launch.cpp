#include "measure/launch.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <utility>

#include "core/error.hpp"
#include "core/limits.hpp"
#include "core/quantity.hpp"
#include "core/result.hpp"
#include "measure/stamps.hpp"
#include "measure/timed_loop.hpp"

namespace kerf {
namespace {

using Steady = std::chrono::steady_clock;

// Below this many ticks, rounding alone moves a time by 5% or more.
constexpr double fewest_ticks = 20;

class Launcher {
 public:
  Launcher(Queue& queue, Stopwatch& stopwatch, const Workload& workload,
           const LaunchSettings& settings, const Conductor& conductor)
      : queue_(queue),
        stopwatch_(stopwatch),
        workload_(workload),
        settings_(settings),
        conductor_(conductor) {}

  void measure(LaunchOutcome& outcome) {
    queue_.drain();  // of what setup left
    const Times first = iterate();
    const std::size_t first_commands = commands_;
    verify("after the first iteration", workload_.reset
                                            ? ""
                                            : "; a new buffer holds poison and not zeros, so if "
                                              "`run` needs a starting state, set it in `reset`");
    if (settings_.once) {
      samples_ = {first};
      if (conductor_.exchange({})) conductor_.exchange(samples_);
    } else {
      warm_up();
      for (auto slice = conductor_.exchange({}); slice;) slice = conductor_.exchange(take(*slice));
      run_last_iteration();
    }
    outcome.verified = static_cast<bool>(workload_.verify);
    // Not the last iteration alone: with its outputs poisoned again, it may redo all the work.
    if (fewest_commands_ < first_commands) {
      outcome.warnings.push_back(fmt::format(
          "the first iteration issued {} commands and a later one only {}: if state carries over "
          "between iterations, restore it in `reset`",
          first_commands, fewest_commands_));
    }
    if (batch_ > 1) outcome.context["runs_in_sample"] = std::to_string(batch_);
    outcome.clock = choose_clock(outcome.warnings);
  }

 private:
  // A command that failed on the device is the cause of whatever the callback then saw, so its
  // error goes first.
  void call(const std::function<void()>& callback) {
    try {
      callback();
    } catch (const CaseError&) {
      queue_.drain();
      throw;
    }
  }

  Times iterate() {
    const auto start = Steady::now();
    if (workload_.reset) {
      conductor_.enter(Phase::reset);
      call(workload_.reset);
      queue_.drain();
    }
    conductor_.enter(Phase::run);
    const HostTimes host = stopwatch_.time(queue_, [&] {
      for (std::size_t turn = 0; turn < batch_; ++turn) call(workload_.run);
    });
    const std::span<const Stamps> stamps = queue_.collect();
    if (stamps.empty()) {
      throw CaseError(Status::failed, "`run` issued no command, so there is nothing to time");
    }
    commands_ = stamps.size() / batch_;
    fewest_commands_ = std::min(fewest_commands_, commands_);
    const auto batch = static_cast<double>(batch_);
    Times times{.wall_ns = host.wall_ns / batch, .enqueue_ns = host.enqueue_ns / batch};
    const auto device = read_stamps(stamps, host.wall_ns, settings_.timer.tick_ns);
    if (device && settings_.timer.trusted) {
      times.device_ns = device->device_ns / batch;
      times.span_ns = device->span_ns / batch;
    }
    iteration_cost_ = Steady::now() - start;
    return times;
  }

  void verify(const char* when, const char* advice) {
    conductor_.enter(Phase::verify);
    workload_.check_guards();
    try {
      if (workload_.verify) call(workload_.verify);
    } catch (const CaseError& error) {
      if (error.status() != Status::wrong) throw;
      throw CaseError(Status::wrong, "{}: {}{}", when, error.what(), advice);
    }
    queue_.drain();
  }

  void warm_up() {
    const auto end = Steady::now() + settings_.warm_up;
    std::vector<Times> warm{iterate()};
    while (Steady::now() < end) warm.push_back(iterate());
    // Without a reset between them, several runs can share a sample and outlast a coarse tick.
    const Times typical = medians_of(warm);
    if (!workload_.reset && is_coarse(typical)) {
      const double each_ns = *typical.device_ns > 0 ? *typical.device_ns : *typical.wall_ns;
      const double wanted = std::min(2 * fewest_ticks * settings_.timer.tick_ns / each_ns, 1024.0);
      const std::size_t most = std::max<std::size_t>(limits::commands_in_callback / commands_, 1);
      batch_ = std::min(std::bit_ceil(static_cast<std::size_t>(wanted)), most);
      iterate();
    }
    workload_.begin_sampling();
  }

  std::vector<Times> take(const Slice& slice) {
    const auto end = Steady::now() + slice.time;
    std::vector<Times> taken;
    while (taken.size() < slice.most_samples) {
      // Half of what seems to fit, so that one quick iteration cannot make the slice overrun.
      const auto fitting = (end - Steady::now()) / std::max(2 * iteration_cost_, Nanoseconds(1));
      std::size_t count = std::clamp<std::int64_t>(fitting, 0, limits::samples_in_launch);
      if (taken.size() < slice.fewest_samples) {
        count = std::max(count, slice.fewest_samples - taken.size());
      }
      if (count == 0) break;
      run_timed_loop(std::min(count, slice.most_samples - taken.size()), [&] {
        const Times& times = taken.emplace_back(iterate());
        return time_on(workload_.clock, times).value_or(*times.wall_ns);
      });
    }
    samples_.insert(samples_.end(), taken.begin(), taken.end());
    return taken;
  }

  void run_last_iteration() {
    workload_.poison_outputs();
    queue_.drain();
    iterate();
    verify("right after the first iteration, but not after the last",
           "; state seems to carry over between iterations, so restore it in `reset`");
  }

  bool is_coarse(const Times& typical) const {
    return workload_.clock != Clock::wall && typical.device_ns &&
           *typical.device_ns * static_cast<double>(batch_) <
               fewest_ticks * settings_.timer.tick_ns;
  }

  Clock choose_clock(std::vector<std::string>& warnings) const {
    if (workload_.clock == Clock::wall || samples_.empty()) return workload_.clock;
    const auto on_wall = [&](const std::string& reason) {
      warnings.push_back(fmt::format("timed by the wall clock, as {}", reason));
      return Clock::wall;
    };
    if (!settings_.timer.trusted) {
      return on_wall("the device's timer cannot be believed: " + settings_.timer.remark);
    }
    const Launch launch = summarise(samples_, {});
    if (2 * launch.rejected > launch.samples) {
      return on_wall("most samples had zero, reversed, wrapped or overlapping event stamps");
    }
    const std::string tick = format_time(settings_.timer.tick_ns);
    if (launch.medians.device_ns == 0.0) {
      return on_wall(fmt::format("the work is shorter than the timer's step of {}", tick));
    }
    if (is_coarse(launch.medians)) {
      warnings.push_back(fmt::format(
          "the timer's step of {} is coarse for this case; give `run` more work", tick));
    }
    return workload_.clock;
  }

  Queue& queue_;
  Stopwatch& stopwatch_;
  const Workload& workload_;
  const LaunchSettings& settings_;
  const Conductor& conductor_;
  std::size_t batch_ = 1;     // calls of `run` in one sample
  std::size_t commands_ = 0;  // that the latest `run` issued
  std::size_t fewest_commands_ = limits::commands_in_callback;
  Nanoseconds iteration_cost_{};
  std::vector<Times> samples_;
};

}  // namespace

void measure_launch(Queue& queue, Stopwatch& stopwatch, const Workload& workload,
                    const LaunchSettings& settings, const Conductor& conductor,
                    LaunchOutcome& outcome) {
  Launcher(queue, stopwatch, workload, settings, conductor).measure(outcome);
}

}  // namespace kerf
