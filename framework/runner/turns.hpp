// One launch of a group. Several sides take turns in short slices, so that whatever the machine is
// doing falls on all alike.
#pragma once

#include <random>

#include "runner/scheduler.hpp"

namespace kerf {

struct GroupAttempt {
  std::vector<Attempt> sides;
  Times ratio;  // each time's median over the slices, of the last side's over the first's
};

// A side that is alone samples as `lone_slice` says.
GroupAttempt launch_in_turns(const std::vector<LaunchStart>& sides, const Slice& lone_slice,
                             std::mt19937& random, const Schedule& schedule);

}  // namespace kerf
