// Holds a device's event timer against the host's clock.
#pragma once

#include "base/device.hpp"
#include "worker/device/queue.hpp"

namespace kerf {

// Takes some tens of milliseconds on a sound timer, and up to a second or two to reject one.
TimerQuality check_timer(Queue& queue);

}  // namespace kerf
