#include "worker/measure/launcher.hpp"

#include <algorithm>
#include <bit>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/metrics.hpp"
#include "base/order_statistics.hpp"
#include "base/quantity.hpp"
#include "base/result.hpp"
#include "worker/measure/extra_passes.hpp"
#include "worker/measure/first_iteration.hpp"
#include "worker/measure/steady_load.hpp"
#include "worker/measure/stray_work.hpp"
#include "worker/measure/throttle_watch.hpp"
#include "worker/measure/timed_loop.hpp"

namespace kerf {
namespace {

using Steady = std::chrono::steady_clock;

// Below this many ticks, rounding alone moves a time by 5% or more.
constexpr double fewest_ticks = 20;

// The host's moods do not reach CUPTI's times, so a launch need not wait them out, and is this many
// times shorter.
constexpr int cupti_haste = 5;

// Fewer samples than this tell too little of their own scatter.
constexpr std::size_t fewest_to_judge = 8;

}  // namespace

Launcher::Launcher(const Instruments& instruments, const Workload& workload,
                   const LaunchSettings& settings, const LaunchCallbacks& callbacks,
                   LaunchOutcome& outcome)
    : instruments_(instruments),
      workload_(workload),
      settings_(settings),
      callbacks_(callbacks),
      outcome_(outcome),
      timer_(instruments, workload, settings, callbacks) {}

void Launcher::begin() {
  if (workload_.keep_buffers && !settings_.once)
    timer_.call_untimed([&] { rewind_ = workload_.keep_buffers(); });
  first_ = timer_.iterate(settings_.once ? &shares_ : nullptr);
  commands_ = first_commands_ = timer_.latest_commands();
  if (workload_.after_first_iteration) workload_.after_first_iteration(first_commands_);
  // Its brackets are empty, or the case itself has taken CUPTI's records.
  if (commands_ == 0 && !workload_.is_foreign) timer_.stop_tracing();
  verify("after the first iteration",
         workload_.reset || workload_.is_foreign
             ? ""
             : "; a new buffer holds poison and not zeros, so if `run` needs a starting state, set "
               "it in `reset`");
  if (settings_.once) {
    samples_ = {first_};
  } else {
    warm_up();
  }
}

void Launcher::finish() {
  if (!settings_.once) {
    read_card();
    timer_.call_untimed(workload_.poison_outputs);
    timer_.iterate();
    verify("right after the first iteration, but not after the last",
           "; state seems to carry over between iterations, so restore it in `reset`");
  }
  report();
  if (samples_.empty() || instruments_.queue == nullptr) return;
  if (rewind_ && timer_.fewest_commands() >= first_commands_) check_first();
  if (timer_.is_traced()) timer_.stop_tracing();
  const Times typical = medians_of(samples_);
  if (settings_.counters) count_in_hardware(*instruments_.queue, timer_, typical, outcome_);
}

void Launcher::verify(const char* when, const char* advice) {
  callbacks_.enter(Phase::verify);
  workload_.check_guards();
  if (settings_.guard_zones) timer_.drain();  // or a trace would count its reads
  try {
    if (workload_.verify) timer_.call_untimed(workload_.verify);
  } catch (const CaseError& error) {
    if (error.status() != Status::wrong) throw;
    throw CaseError(Status::wrong, error.failure(), "{}: {}{}", when, error.what(), advice);
  }
}

void Launcher::warm_up() {
  const bool can_hurry = timer_.is_by_cupti() && !settings_.fixed_warm_up;
  const Nanoseconds least =
      workload_.warm_up.value_or(settings_.warm_up / (can_hurry ? cupti_haste : 1));
  const auto end = Steady::now() + least;
  std::vector<Times> warm{timer_.iterate()};
  // Span and wall time are meant to show the host's pace, and a tracer's stamps never do.
  if (workload_.clock == Clock::device && settings_.timer.trusted && !timer_.is_traced() &&
      !workload_.is_foreign)
    timer_.holdback().begin(*warm.front().enqueue_ns);
  if (settings_.sustained) {
    const SteadyLoad load = settle_under_load(timer_, instruments_.monitor, least);
    add_metrics(load.readings);
    if (!load.has_settled) {
      outcome_.warnings.push_back(
          fmt::format("its time still moved after {} under load", format_time(longest_settling)));
    }
  } else {
    while (Steady::now() < end) {
      // Only their medians matter, and a long warm-up of a quick case would fill the memory.
      const Times times = timer_.iterate();
      if (warm.size() < limits::samples_in_launch) warm.push_back(times);
    }
    outlast_coarse_tick(medians_of(warm));
  }
  workload_.begin_sampling();
}

void Launcher::outlast_coarse_tick(const Times& typical) {
  const auto runs_for = [&](double ticks, double most) {
    const double each_ns = *typical.device_ns > 0 ? *typical.device_ns : *typical.wall_ns;
    return std::bit_ceil(
        static_cast<std::size_t>(std::min(ticks * settings_.timer.tick_ns / each_ns, most)));
  };
  // CUPTI shows kernels of a few dozen ticks. Whole iterations share a sample there, since a kernel
  // that follows another at once does not read the same.
  if (timer_.is_by_cupti() && typical.device_ns) {
    iterations_in_sample_ = runs_for(8 * fewest_ticks, 8);
  } else if (timer_.can_batch() && is_coarse(typical)) {
    timer_.set_batch(runs_for(2 * fewest_ticks, 1024));
    timer_.iterate();
  }
}

Times Launcher::sample() {
  Times mean = timer_.iterate(&shares_);
  commands_ = timer_.latest_commands();
  for (std::size_t count = 2; count <= iterations_in_sample_; ++count) {
    const Times next = timer_.iterate(&shares_);
    for (const auto time : each_time) {
      if (!(next.*time)) (mean.*time).reset();
      if (mean.*time) *(mean.*time) += (*(next.*time) - *(mean.*time)) / static_cast<double>(count);
    }
  }
  return mean;
}

std::vector<Times> Launcher::take(const Slice& slice) {
  const auto start = Steady::now();
  ThrottleWatch watch(instruments_.monitor);
  std::vector<Times> taken;
  std::vector<double> headlines;
  // Samples that follow one another share the machine's mood, so they get a part of the time
  // however well they agree.
  const bool can_hurry = timer_.is_by_cupti() && slice.precision > 0;
  const Nanoseconds time = slice.time / (can_hurry ? cupti_haste : 1);
  const Nanoseconds least = time / 5;
  while (taken.size() < slice.most_samples) {
    const Nanoseconds elapsed = Steady::now() - start;
    if (slice.precision > 0 && taken.size() >= fewest_to_judge && elapsed >= least &&
        relative_error_of_median(headlines) <= slice.precision) {
      break;
    }
    const std::size_t count = next_count(slice, time - elapsed, taken.size());
    if (count == 0) break;
    run_timed_loop(count, [&] {
      const Times times = taken.emplace_back(sample());
      watch.after_sample(taken);
      return headlines.emplace_back(time_on(workload_.clock, times).value_or(*times.wall_ns));
    });
  }
  watch.look(taken);
  samples_.insert(samples_.end(), taken.begin(), taken.end());
  return taken;
}

// Half of what seems to fit, so that one quick iteration cannot make the slice overrun.
std::size_t Launcher::next_count(const Slice& slice, Nanoseconds left, std::size_t taken) const {
  const Nanoseconds cost = timer_.latest_cost() * static_cast<int>(iterations_in_sample_);
  const auto fitting = left / std::max(2 * cost, Nanoseconds(1));
  std::size_t count = std::clamp<std::int64_t>(fitting, 0, limits::samples_in_launch);
  if (slice.precision > 0) count = std::min(count, std::max(taken / 4, fewest_to_judge / 2));
  if (taken < slice.fewest_samples) count = std::max(count, slice.fewest_samples - taken);
  return std::min(count, slice.most_samples - taken);
}

// Right after the samples, while the card is as they found it.
void Launcher::read_card() {
  if (instruments_.monitor == nullptr) return;
  if (!settings_.sustained) add_metrics(instruments_.monitor->readings());
  outcome_.card_processes = instruments_.monitor->processes();
}

// After the samples, which it must not disturb.
void Launcher::check_first() {
  if (!does_more_at_first(timer_, outcome_.clock, first_, medians_of(samples_), rewind_,
                          workload_.keep_buffers))
    return;
  outcome_.warnings.push_back(fmt::format(
      "the first iteration takes over {} times as long as the timed ones, and does so again "
      "whenever it gets its data back: it leaves them less to do, so reset its buffers",
      idle_factor));
}

void Launcher::add_metrics(const std::vector<Metric>& metrics) {
  outcome_.metrics.insert(outcome_.metrics.end(), metrics.begin(), metrics.end());
}

void Launcher::report() {
  std::vector<std::string>& warnings = outcome_.warnings;
  outcome_.verified = static_cast<bool>(workload_.verify);
  // Not the last iteration alone: with its outputs poisoned again, it may redo all the work.
  if (timer_.fewest_commands() < first_commands_) {
    warnings.push_back(fmt::format(
        "the first iteration issued {} commands and a later one only {}: if state carries over "
        "between iterations, restore it in `reset`{}",
        first_commands_, timer_.fewest_commands(),
        workload_.is_foreign ? "; if a library only set itself up, call `run` once before" : ""));
  }
  if (timer_.holdback().has_given_up()) {
    outcome_.context["held_back"] = "no";
    warnings.emplace_back(
        "`run` waits for the device in a way that kerf cannot see, so its queue is not held back, "
        "and the device time includes some of the host's; wait with `finish`, if at all");
  }
  if (timer_.batch() > 1 && !settings_.sustained)
    outcome_.context["runs_in_sample"] = std::to_string(timer_.batch());
  if (const auto bytes = static_cast<double>(timer_.flushed_bytes()); bytes > 0)
    outcome_.context["cache_flush"] = format_bytes(bytes);
  add_metrics(shares_.metrics(timer_.batch()));
  if (timer_.is_traced()) add_metrics(shares_.kernel_calls());
  outcome_.clock = choose_clock();
  if (!settings_.is_first || !is_device_time(outcome_.clock) || instruments_.queue == nullptr)
    return;
  add_metrics({own::launch_limit.of(static_cast<double>(commands_) * settings_.timer.empty_ns)});
  if (const auto filled = shares_.occupancy(instruments_.queue->capabilities()))
    add_metrics({own::occupancy_limit.of(100 * *filled)});
}

bool Launcher::is_coarse(const Times& typical) const {
  return workload_.clock != Clock::wall && typical.device_ns && !timer_.is_by_cupti() &&
         *typical.device_ns * static_cast<double>(timer_.batch()) <
             fewest_ticks * settings_.timer.tick_ns;
}

Clock Launcher::choose_clock() {
  if (workload_.clock == Clock::wall || samples_.empty()) return workload_.clock;
  std::vector<std::string>& warnings = outcome_.warnings;
  const auto on_wall = [&](const std::string& reason) {
    warnings.push_back(fmt::format("timed by the wall clock, as {}", reason));
    return Clock::wall;
  };
  if (!settings_.timer.trusted)
    return on_wall("the device's timer cannot be believed: " + settings_.timer.remark);
  const Launch launch = summarise(samples_, {});
  if (2 * launch.rejected > launch.samples) {
    return on_wall(commands_ == 0 ? "`run` issues no command that kerf can see"
                   : timer_.is_traced()
                       ? "most samples had commands with dropped or untrue stamps"
                       : "most samples had zero, reversed, wrapped or overlapping event stamps");
  }
  if (workload_.is_foreign) {
    if (has_unseen_work(launch.medians)) warnings.emplace_back(unseen_work_warning);
  } else if (workload_.has_native_handles() && !settings_.once && !timer_.is_traced()) {
    const StrayWork stray =
        find_stray_work(*instruments_.queue, timer_.holdback().limit(), shares_, launch.medians);
    if (stray.only_in_wall_time) return on_wall(stray.warning);
    if (!stray.warning.empty()) warnings.push_back(stray.warning);
  }
  const std::string tick = format_time(settings_.timer.tick_ns);
  if (launch.medians.device_ns == 0.0)
    return on_wall(fmt::format("the work is shorter than the timer's step of {}", tick));
  if (is_coarse(launch.medians)) {
    warnings.push_back(
        fmt::format("the timer's step of {} is coarse for this case; give `run` more work", tick));
  }
  return workload_.clock == Clock::device && timer_.is_by_cupti() ? Clock::records
                                                                  : workload_.clock;
}

}  // namespace kerf
