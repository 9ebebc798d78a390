// Notices a case whose first iteration leaves the later ones little to do, as a sort in place does.
#pragma once

#include <functional>

#include "base/launch.hpp"
#include "worker/measure/iteration_timer.hpp"

namespace kerf {

inline constexpr int idle_factor = 4;

// A first iteration is often slow for other reasons, such as cold caches. So this runs further
// ones, in turns on the first one's data, which `rewind` puts back, and on the present data. It
// leaves the buffers as it finds them.
bool does_more_at_first(IterationTimer& timer, Clock clock, const Times& first,
                        const Times& typical, const std::function<void()>& rewind,
                        const std::function<std::function<void()>()>& keep_buffers);

}  // namespace kerf
