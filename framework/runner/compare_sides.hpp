// Measures two sides or many in turns, until a rule says that it is enough. Every comparison that
// kerf measures goes through here: a night's pairs, ab, bisect, noise, the tuner's last round, and
// the caller's own functions.
#pragma once

#include "base/comparison.hpp"
#include "runner/scheduler.hpp"
#include "runner/turns.hpp"

namespace kerf {

struct StoppingRule {
  std::size_t fewest = fewest_pairs;  // launches of each side
  std::size_t most = most_pairs;
  // In between, a case goes on while this holds for any side against the first.
  std::function<bool(const Sides&)> is_open;
  // No launch beyond the fewest starts after it. Without one, they get a share of those ones' time.
  std::optional<Nanoseconds> budget;
  double share_for_more = 1.0 / 3;  // which keeps a night within about three times a plain run
  Deadline deadline;                // in place of that
  bool exact = true;                // the fewest are made even past the deadline

  // With either of these, a case whose schedule allows it is first compared in one process for each
  // side. Something that such a process has drawn for life, such as an autotuner's choice, would
  // pass for a change. So if the first then holds, the case is compared anew in fresh processes,
  // and those pairs alone count. Without the first, the sides swap their processes in each round.
  std::function<bool(const Sides&)> looks_changed;
  std::optional<std::size_t> fewest_in_one_process;  // if not `fewest`

  // These two are for sides that run in this process.
  double precision = 0;  // as in Slice, if less than the usual will do
  // If this is set, a later launch has an untraced pass only while it holds for some side.
  std::function<bool(const Sides&)> needs_host_times;
};

// Each group is one case, and has a job for each side. A side that breaks drops out.
void compare_sides(WorkerPools& pools, const Observer& observer, std::vector<JobGroup>& groups,
                   const StoppingRule& rule, std::size_t threads = 1);

struct ComparedSides {
  std::vector<Result> results;
  SideRatios ratios;
  std::vector<std::vector<std::vector<Times>>> samples;  // of each side and launch
};

// The same for one case whose sides run in this process. What a launch throws passes through.
ComparedSides compare_sides(std::span<const StartSide> sides, const MeasureOptions& options,
                            const StoppingRule& rule);

}  // namespace kerf
