#include "report/dominance.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/quantity.hpp"

namespace kerf {

std::string what_dominates(const Times& medians) {
  const double wall = medians.wall_ns.value_or(0);
  const double enqueue = medians.enqueue_ns.value_or(0);
  if (!medians.device_ns)
    return fmt::format(
        "The device's part is unknown: the host spends {} in the call, of {} in all.",
        format_time(enqueue), format_time(wall));
  const double device = std::min(*medians.device_ns, *medians.span_ns);
  const double waiting = wall - device - enqueue;
  const auto of_wall = [&](double part) {
    return fmt::format("{} of {}", format_time(part), format_time(wall));
  };
  if (device >= enqueue && device >= waiting)
    return fmt::format("The device dominates: it works for {}.", of_wall(device));
  if (enqueue >= waiting) {
    return fmt::format("The host's enqueue dominates: it takes {}, and the device works for {}.",
                       of_wall(enqueue), format_time(device));
  }
  return fmt::format(
      "Waiting dominates: for {} the host has done its part and the device runs no command.",
      of_wall(waiting));
}

}  // namespace kerf
