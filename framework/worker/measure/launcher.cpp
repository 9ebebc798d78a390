#include "worker/measure/launcher.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/metrics.hpp"
#include "base/order_statistics.hpp"
#include "base/quantity.hpp"
#include "base/result.hpp"
#include "worker/measure/timed_loop.hpp"

namespace kerf {
namespace {

using Steady = std::chrono::steady_clock;

// Below this many ticks, rounding alone moves a time by 5% or more.
constexpr double fewest_ticks = 20;

// Fewer samples than this tell too little of their own scatter.
constexpr std::size_t fewest_to_judge = 8;

// Marks the samples that were taken while the card held its clocks down.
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
  const Monitor* monitor_;
  bool was_throttled_;
  std::size_t marked_ = 0;
  Steady::time_point next_look_ = Steady::now();
};

using namespace std::chrono_literals;

// Long beside the swings with which a card keeps to its power limit.
constexpr auto window_time = 500ms;

struct LoadWindow {
  double time_ns = 0;  // of a typical iteration
  std::vector<Metric> readings;
};

LoadWindow run_window(CheckedIteration& iteration, const Monitor* monitor) {
  const auto now = std::chrono::steady_clock::now;
  const auto start = now();
  std::vector<Times> samples;
  std::map<std::string, std::pair<Metric, int>> sums;
  for (auto next_look = start; now() - start < window_time;) {
    samples.push_back(iteration.iterate());
    if (monitor == nullptr || now() < next_look) continue;
    for (const Metric& reading : monitor->readings()) {
      const auto [entry, fresh] = sums.try_emplace(reading.name, reading, 0);
      if (!fresh) entry->second.first.value += reading.value;
      ++entry->second.second;
    }
    next_look = now() + window_time / 10;
  }
  const double ms_for_each = std::chrono::duration<double, std::milli>(now() - start).count() /
                             static_cast<double>(samples.size() * iteration.batch());
  const Times typical = medians_of(samples);
  LoadWindow window{typical.device_ns.value_or(*typical.wall_ns)};
  for (auto [name, sum] : sums) {
    sum.first.value /= sum.second;
    window.readings.push_back(sum.first);
    if (name == own::gpu_power.name)
      window.readings.push_back(own::energy.of(sum.first.value * ms_for_each));
  }
  return window;
}

constexpr std::chrono::seconds longest_settling{10};

struct SteadyLoad {
  bool has_settled = true;
  std::vector<Metric> readings;  // the card's means at the end, and the energy of one iteration
};

// For sustained mode: runs iterations for `least` or more, until the card's clocks have settled.
SteadyLoad settle_under_load(CheckedIteration& iteration, const Monitor* monitor,
                             Nanoseconds least) {
  constexpr double steady = 0.01;
  // The device idles between two samples, so each is made long beside that gap.
  constexpr double sample_ns = 5e6;
  const double each_ns = std::max(*iteration.iterate().wall_ns, sample_ns / 256);
  if (iteration.can_batch())
    iteration.set_batch(std::bit_ceil(static_cast<std::size_t>(sample_ns / each_ns)));

  const auto start = std::chrono::steady_clock::now();
  LoadWindow window = run_window(iteration, monitor);
  for (int steady_windows = 0;;) {
    const double before = std::exchange(window, run_window(iteration, monitor)).time_ns;
    steady_windows = std::abs(window.time_ns - before) <= steady * before ? steady_windows + 1 : 0;
    const auto elapsed = std::chrono::steady_clock::now() - start;
    // Without a monitor, a clock that still moves cannot be told from a noisy machine.
    const bool has_settled = monitor == nullptr || steady_windows >= 2;
    if (elapsed >= least && (has_settled || elapsed >= longest_settling))
      return {has_settled, window.readings};
  }
}

}  // namespace

Launcher::Launcher(const Instruments& instruments, const Workload& workload,
                   const LaunchSettings& settings, LaunchOutcome& outcome)
    : instruments_(instruments),
      workload_(workload),
      settings_(settings),
      outcome_(outcome),
      iteration_(instruments, workload, settings, outcome) {}

void Launcher::run(const Exchange& exchange) {
  begin();
  auto slice = exchange({.is_brief = is_brief()});
  if (slice && settings_.once) exchange({samples_});
  while (slice && !settings_.once) slice = exchange({take(*slice)});
  finish();
}

void Launcher::begin() {
  const Times first = iteration_.first();
  commands_ = iteration_.latest_commands();
  if (settings_.once) {
    samples_ = {first};
    shares_ = iteration_.first_shares();
  } else {
    warm_up();
  }
}

void Launcher::finish() {
  // Its first iteration was checked, and the main pass will check the rest.
  if (traits().has_only_host_times) {
    outcome_.clock = workload_.clock;
    outcome_.has_only_host_times = true;
    return;
  }
  // Right after the samples, while the card is as they found it.
  if (!settings_.once && instruments_.monitor != nullptr) {
    if (!settings_.sustained) add_metrics(instruments_.monitor->readings());
    outcome_.card_processes = instruments_.monitor->processes();
  }
  if (!settings_.once) iteration_.last();
  if (workload_.is_distrusted && shares_.has(read_label) && shares_.has(write_label) &&
      !shares_.has_kernel()) {
    throw CaseError(
        Status::failed,
        "it copies its data to the host and back, and launches no kernel, so the device "
        "time holds none of its work");
  }
  report();
  if (samples_.empty()) return;
  const Times typical = medians_of(samples_);
  iteration_.compare_with_first(shares_, typical);
  if (settings_.counters && instruments_.queue != nullptr) add_counters(typical);
}

void Launcher::warm_up() {
  const Nanoseconds least = workload_.warm_up.value_or(
      settings_.warm_up / (is_brief() && !settings_.fixed_warm_up ? 20 : 1));
  if (instruments_.monitor != nullptr && !settings_.sustained)
    instruments_.monitor->await_recovery();
  const auto end = Steady::now() + least;
  std::vector<Times> warm{iteration_.iterate()};
  iteration_.source().begin_warm_up(*warm.front().enqueue_ns);
  if (settings_.sustained) {
    const SteadyLoad load = settle_under_load(iteration_, instruments_.monitor, least);
    add_metrics(load.readings);
    if (!load.has_settled) {
      outcome_.warnings.push_back(
          fmt::format("its time still moved after {} under load", format_time(longest_settling)));
    }
  } else {
    while (Steady::now() < end) {
      // Only their medians matter, and a long warm-up of a quick case would fill the memory.
      const Times times = iteration_.iterate();
      if (warm.size() < limits::samples_in_launch) warm.push_back(times);
    }
    size_samples(medians_of(warm));
  }
  if (workload_.begin_sampling) workload_.begin_sampling();
}

// Makes a sample long beside the timer's step.
void Launcher::size_samples(const Times& typical) {
  const auto runs_for = [&](double ticks, double most) {
    const double each_ns = *typical.device_ns > 0 ? *typical.device_ns : *typical.wall_ns;
    return std::bit_ceil(
        static_cast<std::size_t>(std::min(ticks * settings_.timer.tick_ns / each_ns, most)));
  };
  if (const auto most = static_cast<double>(traits().most_averaged);
      most > 1 && typical.device_ns) {
    iterations_in_sample_ = runs_for(8 * fewest_ticks, most);
  } else if (iteration_.can_batch() && is_coarse(typical)) {
    iteration_.set_batch(runs_for(2 * fewest_ticks, 1024));
    iteration_.iterate();
  }
}

Times Launcher::sample() {
  Times mean = iteration_.iterate(&shares_);
  commands_ = iteration_.latest_commands();
  for (std::size_t count = 2; count <= iterations_in_sample_; ++count) {
    const Times next = iteration_.iterate(&shares_);
    mean.rejected = mean.rejected || next.rejected;
    for (const auto time : each_time) {
      if (!(next.*time)) (mean.*time).reset();
      if (mean.*time) *(mean.*time) += (*(next.*time) - *(mean.*time)) / static_cast<double>(count);
    }
  }
  return mean;
}

// After a pause or another side's turn, the host and the device find their caches cold, and a brief
// slice has too few samples to outweigh that. It is nothing beside a long kernel.
void Launcher::warm_up_again() {
  if (iteration_.latest_cost() > 2ms) return;
  // Data that nearly fill the cache win it back only over several iterations. With a flush, and no
  // host times in this pass, only the device's instructions are to be fetched.
  const int most = workload_.flush_cache && traits().clock == Clock::records ? 1 : 24;
  double fastest = HUGE_VAL;
  for (int count = 0, level = 0; count < most && level < 2; ++count) {
    const Times times = iteration_.iterate();
    const double time = times.device_ns.value_or(*times.wall_ns);
    level = time < 0.99 * fastest ? 0 : level + 1;
    fastest = std::min(fastest, time);
  }
}

// The number of this slice's sample that is to be verified, or 0. A check may cost more than all
// the samples, so only a case's first launch is sure to have one.
std::size_t Launcher::draw_spot_check(const Slice& slice) const {
  constexpr unsigned one_launch_in = 8;
  if (traits().has_only_host_times) return 0;
  if (!workload_.is_distrusted &&
      (!outcome_.verified || !samples_.empty() ||
       (!settings_.is_first && instruments_.chance() % one_launch_in != 0)))
    return 0;
  const Nanoseconds cost = iteration_.latest_cost() * static_cast<int>(iterations_in_sample_);
  const std::size_t fitting = slice.time / (slice.precision > 0 ? 5 : 1) / (cost + 1ns);
  const std::size_t most = std::min(std::max(fitting, slice.fewest_samples), slice.most_samples);
  return 1 + instruments_.chance() % std::max<std::size_t>(most, 1);
}

std::vector<Times> Launcher::take(Slice slice) {
  // Untraced iterations get a part of the time, and half where theirs is the time that counts.
  const Nanoseconds untraced =
      traits().can_pause ? slice.time / (workload_.clock == Clock::wall ? 2 : 4) : 0ns;
  slice.time -= untraced;
  const std::size_t checked_sample = draw_spot_check(slice);
  has_paused_ |= is_brief();
  auto start = Steady::now();
  const auto off_the_clock = [&](const auto& step) {
    const auto paused = Steady::now();
    step();
    start += Steady::now() - paused;
  };
  ThrottleWatch watch(instruments_.monitor);
  std::vector<Times> taken;
  std::vector<double> headlines;
  // Samples that follow one another see the same load on the machine, so they get a part of the
  // time however well they agree.
  const Nanoseconds least = slice.time / 5;
  while (taken.size() < slice.most_samples) {
    const Nanoseconds elapsed = Steady::now() - start;
    if (slice.precision > 0 &&
        taken.size() >= (is_brief() ? fewest_to_judge / 2 : fewest_to_judge) && elapsed >= least &&
        relative_error_of_median(headlines) <=
            std::max(slice.precision, finest_precision(headlines.back()))) {
      break;
    }
    const std::size_t count = next_count(slice, slice.time - elapsed, taken.size());
    if (count == 0) break;
    bool is_over = false;
    run_timed_loop(count, [&] {
      // Iterations may take far longer than the one that gave the count.
      is_over =
          is_over || (taken.size() >= slice.fewest_samples && Steady::now() - start > slice.time);
      if (is_over) return 0.0;
      if (std::exchange(has_paused_, false)) off_the_clock([&] { warm_up_again(); });
      const Times times = taken.emplace_back(sample());
      watch.after_sample(taken);
      has_paused_ = taken.size() == checked_sample;
      if (has_paused_) off_the_clock([&] { iteration_.spot_check(); });
      return headlines.emplace_back(time_on(workload_.clock, times).value_or(*times.wall_ns));
    });
  }
  watch.look(taken);
  if (taken.size() < checked_sample && !taken.empty()) iteration_.spot_check();
  if (traits().can_pause) {
    if (std::exchange(has_paused_, false)) warm_up_again();
    iteration_.retake_host_times(taken, untraced);
  }
  samples_.insert(samples_.end(), taken.begin(), taken.end());
  return taken;
}

// Records tell nothing far below their step, and no verdict turns on a percent of a host time.
double Launcher::finest_precision(double time_ns) const {
  if (!is_brief()) return 0;
  return traits().has_only_host_times ? 0.03
                                      : std::max(0.0015, settings_.timer.tick_ns / 4 / time_ns);
}

// Half of what seems to fit, so that one quick iteration cannot make the slice overrun.
std::size_t Launcher::next_count(const Slice& slice, Nanoseconds left, std::size_t taken) const {
  const Nanoseconds cost = iteration_.latest_cost() * static_cast<int>(iterations_in_sample_);
  const auto fitting = left / std::max(2 * cost, Nanoseconds(1));
  std::size_t count = std::clamp<std::int64_t>(fitting, 0, limits::samples_in_launch);
  if (slice.precision > 0) count = std::min(count, std::max(taken / 4, fewest_to_judge / 2));
  if (taken < slice.fewest_samples) count = std::max(count, slice.fewest_samples - taken);
  return std::min(count, slice.most_samples - taken);
}

void Launcher::add_counters(const Times& typical) {
  try {
    for (const Metric& metric : iteration_.count_in_hardware()) {
      outcome_.metrics.push_back(metric);
      if (metric.name != own::dram_bytes.name) continue;
      if (const auto rate = per_nanosecond(metric.value, typical.device_ns))
        outcome_.metrics.push_back(own::dram_rate.of(*rate));
    }
  } catch (const Error& error) {
    outcome_.context[no_counters_key] = error.what();
  }
}

void Launcher::add_metrics(const std::vector<Metric>& metrics) {
  outcome_.metrics.insert(outcome_.metrics.end(), metrics.begin(), metrics.end());
}

void Launcher::report() {
  if (iteration_.batch() > 1 && !settings_.sustained)
    outcome_.context["runs_in_sample"] = std::to_string(iteration_.batch());
  add_metrics(shares_.metrics(iteration_.batch()));
  if (commands_ > 1) add_metrics({own::command_count.of(static_cast<double>(commands_))});
  iteration_.source().report(shares_, outcome_);
  outcome_.clock = choose_clock();
  outcome_.has_used_records = traits().clock == Clock::records;
  if (!settings_.is_first || !is_device_time(outcome_.clock) || instruments_.queue == nullptr)
    return;
  add_metrics({own::launch_limit.of(static_cast<double>(commands_) * settings_.timer.empty_ns)});
  if (const auto filled = shares_.occupancy(instruments_.queue->capabilities()))
    add_metrics({own::occupancy_limit.of(100 * *filled)});
}

bool Launcher::is_coarse(const Times& typical) const {
  return workload_.clock != Clock::wall && typical.device_ns && traits().most_averaged == 1 &&
         *typical.device_ns * static_cast<double>(iteration_.batch()) <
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
    return on_wall(commands_ == 0
                       ? "`run` issues no command that kerf can see"
                       : fmt::format("most samples had {}", iteration_.source().untrue_stamps()));
  }
  if (workload_.is_distrusted && (shares_.has(read_label) || shares_.has(map_label))) {
    if (!shares_.has_kernel())
      return on_wall("it takes its data to the host, and launches no kernel");
    if (workload_.clock == Clock::device &&
        launch.medians.enqueue_ns > 500e3 + 2 * launch.medians.device_ns.value_or(0)) {
      warnings.emplace_back(
          "it takes data to the host, which works for far longer than the device; only the wall "
          "clock counts that");
    }
  }
  const auto stray = iteration_.source().find_stray_work(shares_, launch.medians);
  if (stray.only_in_wall_time) return on_wall(stray.warning);
  if (!stray.warning.empty()) warnings.push_back(stray.warning);
  const std::string tick = format_time(settings_.timer.tick_ns);
  if (launch.medians.device_ns == 0.0)
    return on_wall(fmt::format("the work is shorter than the timer's step of {}", tick));
  if (is_coarse(launch.medians)) {
    warnings.push_back(
        fmt::format("the timer's step of {} is coarse for this case; give `run` more work", tick));
  }
  return workload_.clock == Clock::device ? traits().clock : workload_.clock;
}

}  // namespace kerf
