#include "worker/measure/stamps.hpp"

#include <algorithm>

namespace kerf {

std::optional<DeviceTimes> read_trace(std::span<const Stamps> commands, double wall_ns,
                                      double tick_ns) {
  constexpr double clock_drift = 1.02;
  if (commands.empty()) return std::nullopt;
  const std::uint64_t first_start = commands.front().start_ns;
  std::uint64_t last_end = first_start;
  DeviceTimes times;
  for (const auto& [start, end] : commands) {
    if (start == 0 || end < start || start < first_start) return std::nullopt;
    times.device_ns += static_cast<double>(end - start);
    last_end = std::max(last_end, end);
  }
  times.span_ns = static_cast<double>(last_end - first_start);
  if (times.span_ns > wall_ns * clock_drift + 2 * tick_ns) return std::nullopt;
  return times;
}

std::optional<DeviceTimes> read_stamps(std::span<const Stamps> commands, double wall_ns,
                                       double tick_ns) {
  constexpr double finest_tick_with_zeros_ns = 100;
  std::uint64_t last_end = 0;
  for (const auto& [start, end] : commands) {
    if (end == start && tick_ns < finest_tick_with_zeros_ns) return std::nullopt;
    const std::uint64_t overlap = last_end - std::min(last_end, start);
    if (static_cast<double>(overlap) > tick_ns) return std::nullopt;
    last_end = std::max(last_end, end);
  }
  return read_trace(commands, wall_ns, tick_ns);
}

}  // namespace kerf
