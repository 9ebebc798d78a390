#include "worker/measure/extra_passes.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/metrics.hpp"
#include "base/result.hpp"

namespace kerf {

std::vector<Metric> time_by_events(IterationTimer& timer, const Times& typical) {
  // Events add a few microseconds, so only a short kernel needs many samples to show them.
  constexpr double time_ns = 1e6;
  const double each_ns = *typical.wall_ns;
  const double count = each_ns > 10 * time_ns ? 1 : std::clamp(time_ns / each_ns, 3.0, 25.0);
  timer.set_batch(1);
  timer.holdback().begin(*typical.enqueue_ns);
  std::vector<Times> samples(static_cast<std::size_t>(count));
  std::ranges::generate(samples, [&] { return timer.iterate(); });
  const Times medians = medians_of(samples);
  std::vector<Metric> metrics{own::event_wall.of(*medians.wall_ns),
                              own::event_enqueue.of(*medians.enqueue_ns)};
  if (medians.device_ns) metrics.push_back(own::event_time.of(*medians.device_ns));
  return metrics;
}

void count_in_hardware(Queue& queue, IterationTimer& timer, const Times& typical,
                       LaunchOutcome& outcome) {
  try {
    for (const Metric& metric :
         queue.count([&] { timer.prepare_run(); }, [&] { timer.run_untimed(); })) {
      outcome.metrics.push_back(metric);
      if (metric.name != own::dram_bytes.name) continue;
      if (const auto rate = per_nanosecond(metric.value, typical.device_ns))
        outcome.metrics.push_back(own::dram_rate.of(*rate));
    }
  } catch (const Error& error) {
    outcome.context[no_counters_key] = error.what();
  }
}

}  // namespace kerf
