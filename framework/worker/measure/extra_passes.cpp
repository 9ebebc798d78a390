#include "worker/measure/extra_passes.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/metrics.hpp"
#include "base/result.hpp"

namespace kerf {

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
