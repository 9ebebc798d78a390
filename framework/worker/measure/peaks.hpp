// Finds the most that a device's memory and arithmetic can do, against which results are held.
#pragma once

#include "base/device.hpp"
#include "worker/device/queue.hpp"

namespace kerf {

// Takes up to a second on a CPU, and is then kept in the program cache. Where the peak of the
// memory's bus is known, that stands.
Peaks measure_peaks(Queue& queue, const TimerQuality& timer, const MemorySystem& memory);

}  // namespace kerf
