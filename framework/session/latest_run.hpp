// Whether the latest run is the one that a `compare` with no RUN means. For this folder's own use.
#pragma once

#include <string>
#include <vector>

#include "base/run.hpp"
#include "base/system/caller.hpp"

namespace kerf::session {

// A job that stored nothing, or stored it under a wrong date, leaves an earlier run to be judged
// in its place. Warns of the signs of that, and returns whole lines for the heading.
std::string account_for_latest(const Caller& caller, const std::vector<Run>& runs, const Run& run);

}  // namespace kerf::session
