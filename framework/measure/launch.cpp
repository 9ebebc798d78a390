#include "measure/launch.hpp"

#include <algorithm>
#include <bit>

#include "core/error.hpp"
#include "core/limits.hpp"
#include "core/order_statistics.hpp"
#include "core/quantity.hpp"
#include "core/result.hpp"
#include "measure/first_iteration.hpp"
#include "measure/iteration_timer.hpp"
#include "measure/stray_work.hpp"
#include "measure/throttle_watch.hpp"
#include "measure/timed_loop.hpp"

namespace kerf {
namespace {

using Steady = std::chrono::steady_clock;

// Below this many ticks, rounding alone moves a time by 5% or more.
constexpr double fewest_ticks = 20;

// Fewer samples than this tell too little of their own scatter.
constexpr std::size_t fewest_to_judge = 8;

class Launcher {
 public:
  Launcher(const Instruments& instruments, const Workload& workload, const LaunchSettings& settings,
           const LaunchCallbacks& callbacks, LaunchOutcome& outcome)
      : instruments_(instruments),
        workload_(workload),
        settings_(settings),
        callbacks_(callbacks),
        outcome_(outcome),
        iteration_timer_(instruments, workload, settings, callbacks) {}

  void measure() {
    std::function<void()> rewind;
    if (workload_.keep_buffers && !settings_.once) rewind = workload_.keep_buffers();
    const Times first = iteration_timer_.iterate(settings_.once ? &shares_ : nullptr);
    const std::size_t first_commands = iteration_timer_.fewest_commands();
    verify("after the first iteration", workload_.reset
                                            ? ""
                                            : "; a new buffer holds poison and not zeros, so if "
                                              "`run` needs a starting state, set it in `reset`");
    if (settings_.once) {
      samples_ = {first};
      if (callbacks_.exchange({})) callbacks_.exchange(samples_);
    } else {
      warm_up();
      for (auto slice = callbacks_.exchange({}); slice;) slice = callbacks_.exchange(take(*slice));
      read_card();
      run_last_iteration();
    }
    report(first_commands);
    if (rewind && iteration_timer_.fewest_commands() >= first_commands) check_first(first, rewind);
  }

 private:
  void verify(const char* when, const char* advice) {
    callbacks_.enter(Phase::verify);
    workload_.check_guards();
    try {
      if (workload_.verify) iteration_timer_.call_untimed(workload_.verify);
    } catch (const CaseError& error) {
      if (error.status() != Status::wrong) throw;
      throw CaseError(Status::wrong, error.failure(), "{}: {}{}", when, error.what(), advice);
    }
  }

  void warm_up() {
    const auto end = Steady::now() + workload_.warm_up.value_or(settings_.warm_up);
    std::vector<Times> warm{iteration_timer_.iterate()};
    // Span and wall time are meant to show the host's pace.
    if (workload_.clock == Clock::device && settings_.timer.trusted) {
      iteration_timer_.holdback().begin(*warm.front().enqueue_ns);
    }
    while (Steady::now() < end) warm.push_back(iteration_timer_.iterate());
    // Several runs in one sample can outlast a coarse tick.
    const Times typical = medians_of(warm);
    if (iteration_timer_.can_batch() && is_coarse(typical)) {
      const double each_ns = *typical.device_ns > 0 ? *typical.device_ns : *typical.wall_ns;
      const double wanted = std::min(2 * fewest_ticks * settings_.timer.tick_ns / each_ns, 1024.0);
      iteration_timer_.set_batch(std::bit_ceil(static_cast<std::size_t>(wanted)));
      iteration_timer_.iterate();
    }
    workload_.begin_sampling();
  }

  std::vector<Times> take(const Slice& slice) {
    const auto start = Steady::now();
    ThrottleWatch watch(instruments_.monitor);
    std::vector<Times> taken;
    std::vector<double> headlines;
    while (taken.size() < slice.most_samples) {
      const Nanoseconds elapsed = Steady::now() - start;
      // Samples that follow one another share the machine's mood, so they get a fifth of the time
      // however well they agree.
      if (slice.precision > 0 && taken.size() >= fewest_to_judge && 5 * elapsed >= slice.time &&
          relative_error_of_median(headlines) <= slice.precision) {
        break;
      }
      const std::size_t count = next_count(slice, slice.time - elapsed, taken.size());
      if (count == 0) break;
      run_timed_loop(count, [&] {
        const Times times = iteration_timer_.iterate(&shares_);
        taken.push_back(times);
        watch.after_sample(taken);
        return headlines.emplace_back(time_on(workload_.clock, times).value_or(*times.wall_ns));
      });
    }
    watch.look(taken);
    samples_.insert(samples_.end(), taken.begin(), taken.end());
    return taken;
  }

  // Half of what seems to fit, so that one quick iteration cannot make the slice overrun.
  std::size_t next_count(const Slice& slice, Nanoseconds left, std::size_t taken) const {
    const auto fitting = left / std::max(2 * iteration_timer_.latest_cost(), Nanoseconds(1));
    std::size_t count = std::clamp<std::int64_t>(fitting, 0, limits::samples_in_launch);
    if (slice.precision > 0) count = std::min(count, std::max(taken / 4, fewest_to_judge / 2));
    if (taken < slice.fewest_samples) count = std::max(count, slice.fewest_samples - taken);
    return std::min(count, slice.most_samples - taken);
  }

  // Right after the samples, while the card is as they found it.
  void read_card() {
    if (instruments_.monitor == nullptr) return;
    add_metrics(instruments_.monitor->readings());
    outcome_.card_processes = instruments_.monitor->processes();
  }

  void run_last_iteration() {
    iteration_timer_.call_untimed(workload_.poison_outputs);
    iteration_timer_.iterate();
    verify("right after the first iteration, but not after the last",
           "; state seems to carry over between iterations, so restore it in `reset`");
  }

  // After the samples, which it must not disturb.
  void check_first(const Times& first, const std::function<void()>& rewind) {
    if (samples_.empty() ||
        !does_more_at_first(iteration_timer_, outcome_.clock, first, medians_of(samples_), rewind,
                            workload_.keep_buffers))
      return;
    outcome_.warnings.push_back(fmt::format(
        "the first iteration takes over {} times as long as the timed ones, and does so again "
        "whenever it gets its data back: it leaves them less to do, so reset its buffers",
        idle_factor));
  }

  void add_metrics(const std::vector<Metric>& metrics) {
    outcome_.metrics.insert(outcome_.metrics.end(), metrics.begin(), metrics.end());
  }

  void report(std::size_t first_commands) {
    std::vector<std::string>& warnings = outcome_.warnings;
    outcome_.verified = static_cast<bool>(workload_.verify);
    // Not the last iteration alone: with its outputs poisoned again, it may redo all the work.
    if (iteration_timer_.fewest_commands() < first_commands) {
      warnings.push_back(fmt::format(
          "the first iteration issued {} commands and a later one only {}: if state carries over "
          "between iterations, restore it in `reset`",
          first_commands, iteration_timer_.fewest_commands()));
    }
    if (iteration_timer_.holdback().has_given_up()) {
      outcome_.context["held_back"] = "no";
      warnings.emplace_back(
          "`run` waits for the device in a way that kerf cannot see, so its queue is not held "
          "back, "
          "and the device time includes some of the host's; wait with `finish`, if at all");
    }
    if (iteration_timer_.batch() > 1)
      outcome_.context["runs_in_sample"] = std::to_string(iteration_timer_.batch());
    if (const auto bytes = static_cast<double>(iteration_timer_.flushed_bytes()); bytes > 0) {
      outcome_.context["cache_flush"] = format_bytes(bytes);
    }
    add_metrics(shares_.metrics());
    outcome_.clock = choose_clock(warnings);
  }

  bool is_coarse(const Times& typical) const {
    return workload_.clock != Clock::wall && typical.device_ns &&
           *typical.device_ns * static_cast<double>(iteration_timer_.batch()) <
               fewest_ticks * settings_.timer.tick_ns;
  }

  Clock choose_clock(std::vector<std::string>& warnings) {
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
    if (workload_.has_native_handles() && !settings_.once) {
      const StrayWork stray = find_stray_work(
          instruments_.queue, iteration_timer_.holdback().limit(), shares_, launch.medians);
      if (stray.only_in_wall_time) return on_wall(stray.warning);
      if (!stray.warning.empty()) warnings.push_back(stray.warning);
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

  const Instruments& instruments_;
  const Workload& workload_;
  const LaunchSettings& settings_;
  const LaunchCallbacks& callbacks_;
  LaunchOutcome& outcome_;
  IterationTimer iteration_timer_;
  Shares shares_;
  std::vector<Times> samples_;
};

}  // namespace

void measure_launch(const Instruments& instruments, const Workload& workload,
                    const LaunchSettings& settings, const LaunchCallbacks& callbacks,
                    LaunchOutcome& outcome) {
  Launcher(instruments, workload, settings, callbacks, outcome).measure();
}

}  // namespace kerf
