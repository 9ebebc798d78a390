// Measures groups of jobs in rounds: one launch of each, then the next, so that a slow spell of the
// machine touches one launch of many cases and not every launch of one.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <vector>

#include "base/observer.hpp"
#include "runner/job.hpp"

namespace kerf {

using Instant = std::chrono::steady_clock::time_point;
using Deadline = std::optional<Instant>;

struct Schedule {
  std::size_t launches = 5;  // that each group has afterwards, with those that it had
  bool exact = true;         // and no fewer, even past the deadline
  Deadline deadline;
  bool confirmation = false;  // marks the launches as made to confirm a slowdown

  // Where a driver's records give the time, a new placement varies it and a new process hardly
  // does. If this is set, such a group keeps its workers from round to round, takes its host times
  // only once, and has this many launches in place of the above.
  std::optional<std::size_t> launches_in_one_process;
  bool sides_swap_workers = false;  // those, from round to round
  // A group that would begin with an untraced pass gets only that, which shows the files it uses.
  bool only_begins = false;

  // The stopping rule: after those launches, a group gets one more for as long as this says so.
  std::function<bool(const JobGroup&)> wants_more;
  // With no deadline, what the further launches may take, after the first ones took so long.
  std::function<Nanoseconds(Nanoseconds)> time_for_more;

  // These three are for a search, which brings one job after another. A job that is alone ends its
  // launch after a few samples if `ends_early` says so of their medians.
  std::function<bool(const Times&)> ends_early;
  std::optional<Nanoseconds> timeout;  // a shorter one; then only a crash gets a second try
  bool is_search = false;              // it keeps one worker and one placement from call to call

  bool runs_beside_others = false;  // in lanes, whose measuring its own load could disturb

  std::function<Instant()> now = std::chrono::steady_clock::now;
  unsigned seed = 1;  // of the order of groups, and of the sides in one
};

// The default for cases that are measured alone: more launches while the interval of a median is
// wider than about ±2%, or for a long kernel by a driver's records, ±0.3%.
Schedule until_precise(Deadline deadline);

// Adds launches to the jobs that are still ok, while a group has its first job and one to compare
// with it, or any of its peers. Groups that can share workers must be adjacent: in each round they
// do.
void measure_in_rounds(WorkerPools& pools, const Observer& observer,
                       const std::vector<JobGroup*>& groups, const Schedule& schedule);

// The same, on up to `threads` cards at once. The views of one card take turns. A CPU shares its
// cores with every worker, and a GPU that does not tell its card may be any other, so those are
// measured first, with nothing beside them.
void measure_in_lanes(WorkerPools& pools, const Observer& observer, std::vector<JobGroup>& groups,
                      const Schedule& schedule, std::size_t threads = 1);

}  // namespace kerf
