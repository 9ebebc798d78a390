#include "worker/measure/steady_load.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "base/metrics.hpp"
#include "base/result.hpp"

namespace kerf {
namespace {

using namespace std::chrono_literals;

// Long beside the swings with which a card keeps to its power limit.
constexpr auto window_time = 500ms;

struct LoadWindow {
  double time_ns = 0;  // of a typical iteration
  std::vector<Metric> readings;
};

LoadWindow run_window(IterationTimer& timer, const Monitor* monitor) {
  const auto now = std::chrono::steady_clock::now;
  const auto start = now();
  std::vector<Times> samples;
  std::map<std::string, std::pair<Metric, int>> sums;
  for (auto next_look = start; now() - start < window_time;) {
    samples.push_back(timer.iterate());
    if (monitor == nullptr || now() < next_look) continue;
    for (const Metric& reading : monitor->readings()) {
      const auto [entry, fresh] = sums.try_emplace(reading.name, reading, 0);
      if (!fresh) entry->second.first.value += reading.value;
      ++entry->second.second;
    }
    next_look = now() + window_time / 10;
  }
  const double ms_for_each = std::chrono::duration<double, std::milli>(now() - start).count() /
                             static_cast<double>(samples.size() * timer.batch());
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

}  // namespace

SteadyLoad settle_under_load(IterationTimer& timer, const Monitor* monitor, Nanoseconds least) {
  constexpr double steady = 0.01;
  // The device idles between two samples, so each is made long beside that gap.
  constexpr double sample_ns = 5e6;
  const double each_ns = std::max(*timer.iterate().wall_ns, sample_ns / 256);
  if (timer.can_batch())
    timer.set_batch(std::bit_ceil(static_cast<std::size_t>(sample_ns / each_ns)));

  const auto start = std::chrono::steady_clock::now();
  LoadWindow window = run_window(timer, monitor);
  for (int steady_windows = 0;;) {
    const double before = std::exchange(window, run_window(timer, monitor)).time_ns;
    steady_windows = std::abs(window.time_ns - before) <= steady * before ? steady_windows + 1 : 0;
    const auto elapsed = std::chrono::steady_clock::now() - start;
    // Without a monitor, a clock that still moves cannot be told from a noisy machine.
    const bool has_settled = monitor == nullptr || steady_windows >= 2;
    if (elapsed >= least && (has_settled || elapsed >= longest_settling))
      return {has_settled, window.readings};
  }
}

}  // namespace kerf
