// Turns the stamps of one iteration into device times, unless they cannot be true.
#pragma once

#include <optional>
#include <span>

#include "worker/device/commands.hpp"

namespace kerf {

struct DeviceTimes {
  double device_ns = 0;
  double span_ns = 0;
};

// Nothing if a stamp is zero, reversed or overlaps the command before it, or if the commands
// outlast the host's wait for them, as they seem to after a counter has wrapped. `tick_ns` is the
// timer's step: a command may last no time at all only on a coarse timer.
std::optional<DeviceTimes> read_stamps(std::span<const Stamps> commands, double wall_ns,
                                       double tick_ns);

// The same for the commands of several queues, which may overlap.
std::optional<DeviceTimes> read_trace(std::span<const Stamps> commands, double wall_ns,
                                      double tick_ns);

}  // namespace kerf
