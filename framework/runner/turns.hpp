// One launch of a case on each of its sides. Several sides take turns in short slices, so that
// whatever the machine is doing falls on all alike.
#pragma once

#include <random>

#include "runner/scheduler.hpp"

namespace kerf {

using StartSide = std::function<std::unique_ptr<ActiveLaunch>(Pass)>;

// For a side that is alone. More samples cannot narrow what varies from launch to launch, so the
// error of a launch's median need only be small beside that. `share` is this launch's part of the
// time left, if that is bounded.
Slice slice_for(const Result& result, const MeasureOptions& options,
                std::optional<Nanoseconds> share);

struct Turns {
  const MeasureOptions& options;
  Slice lone_slice;
  bool is_sustained = false;
  std::function<bool(const Times&)> ends_early;  // as in Schedule
  std::function<Instant()> now = std::chrono::steady_clock::now;
};

using GroupAttempt = std::vector<Attempt>;  // one for each side

GroupAttempt launch_in_turns(std::span<const StartSide> sides, Pass pass, const Turns& turns,
                             std::mt19937& random);

// Takes away the main pass's wall and enqueue times where they hold a tracer's cost, and gives it
// those of the untraced pass, which may be empty.
void join_passes(GroupAttempt& main, const GroupAttempt& untraced);

}  // namespace kerf
