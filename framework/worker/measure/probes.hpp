// kerf's own kernels, which find out what a device's timer and its peaks are like.
#pragma once

#include "base/device.hpp"
#include "worker/device/queue.hpp"

namespace kerf {

// Holds the event timer against the host's clock. Takes some tens of milliseconds on a sound timer,
// and up to a second or two to reject one.
TimerQuality check_timer(Queue& queue);

// The most that its memory and arithmetic can do. Takes up to a second on a CPU, and is then kept
// in the program cache, unless another process on the card or the cores may have lowered it. Where
// the peak of the memory's bus is known, that stands.
Peaks measure_peaks(Queue& queue, const TimerQuality& timer, const MemorySystem& memory,
                    bool has_neighbour);

}  // namespace kerf
