// The timed loop, driven by Google Benchmark under manual time.
#pragma once

#include <cstddef>
#include <functional>

namespace kerf {

// Calls `iteration`, which returns its time in nanoseconds, exactly `count` times. An exception
// from it ends the loop, and is thrown again from here.
void run_timed_loop(std::size_t count, const std::function<double()>& iteration);

}  // namespace kerf
