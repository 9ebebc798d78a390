#include "worker/measure/stray_work.hpp"

#include <fmt/core.h>

#include <vector>

#include "base/order_statistics.hpp"

namespace kerf {
namespace {

struct EmptyBracket {
  double device_ns = 0;
  double wall_ns = 0;
};

EmptyBracket time_empty_bracket(Queue& queue, Stopwatch::Hold hold) {
  std::vector<double> device;
  std::vector<double> wall;
  for (int turn = 0; turn < 15; ++turn) {
    const HostTimes host = Stopwatch().time(queue, hold, [&] {
      queue.begin_bracket();
      queue.end_bracket();
    });
    const auto [start, end] = queue.collect().front();
    device.push_back(end > start ? static_cast<double>(end - start) : 0);
    wall.push_back(host.wall_ns);
  }
  return {median(device), median(wall)};
}

}  // namespace

StrayWork find_stray_work(Queue& queue, Stopwatch::Hold hold, const Shares& shares,
                          const Times& medians) {
  if (!medians.span_ns) return {};
  const EmptyBracket empty = time_empty_bracket(queue, hold);
  // On a CPU, what an empty bracket reads is the waking of a thread, which varies severalfold.
  const bool on_cpu = queue.device().type == DeviceType::cpu;
  const double hollow_ns = on_cpu ? 2 * empty.device_ns + 10e3 : 1.1 * empty.device_ns;
  const double span_ns = *medians.span_ns;
  const double usual_ns = 50e3 + 4 * empty.wall_ns;
  for (const auto& [name, time_ns] : shares.brackets()) {
    if (time_ns > hollow_ns) continue;
    return {fmt::format("bracket '{}' reads about the same as an empty one: its work seems to have "
                        "run on another queue or stream, or is too short to be timed",
                        name),
            *medians.wall_ns > usual_ns + 20 * *medians.device_ns};
  }
  if (*medians.wall_ns - *medians.enqueue_ns - span_ns > usual_ns + span_ns / 2) {
    return {
        "the device stayed busy long after the timed commands: work seems to have run outside a "
        "bracket, or on another queue or stream, and is not in the time"};
  }
  if (*medians.enqueue_ns > 500e3 + 10 * span_ns) {
    return {
        "`run` takes far longer than its timed commands: if it waits for work outside a bracket, "
        "that work is not in the time"};
  }
  return {};
}

bool has_unseen_work(const Times& medians) {
  constexpr double usual_ns = 1e6;  // a busy host takes that long to wake
  return medians.span_ns &&
         *medians.wall_ns - *medians.enqueue_ns > usual_ns + 2 * *medians.span_ns;
}

}  // namespace kerf
