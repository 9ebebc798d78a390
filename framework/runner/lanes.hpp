// Measures separate GPUs at the same time, each in a thread of its own.
#pragma once

#include <cstddef>
#include <vector>

#include "runner/observer.hpp"
#include "runner/pacing.hpp"
#include "runner/plan.hpp"
#include "runner/station.hpp"

namespace kerf {

// As Rounds::measure, on up to `threads` cards at once. The views of one card take turns. A CPU
// shares its cores with every worker, and a GPU that does not tell its card may be any other, so
// those are measured first, with nothing beside them. The observer is called by one thread at a
// time.
void measure_in_lanes(Stations& stations, const Observer& observer, const std::vector<Job*>& jobs,
                      const Schedule& schedule, std::size_t threads);

}  // namespace kerf
