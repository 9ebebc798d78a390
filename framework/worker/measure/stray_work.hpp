// Looks for work that a case with native handles has put where kerf does not time it.
#pragma once

#include <string>

#include "base/launch.hpp"
#include "worker/device/queue.hpp"
#include "worker/measure/shares.hpp"
#include "worker/measure/stopwatch.hpp"

namespace kerf {

struct StrayWork {
  std::string warning;             // empty if there is no sign of any
  bool only_in_wall_time = false;  // the device time holds none of the work, and the wall time does
};

// Times some empty brackets, held as the case's were, and holds the case's `medians` against them.
StrayWork find_stray_work(Queue& queue, Stopwatch::Hold hold, const Shares& shares,
                          const Times& medians);

// For a traced workload: whether the host waited far longer than the commands that were seen.
bool has_unseen_work(const Times& medians);

inline constexpr const char* unseen_work_warning =
    "the device stayed busy long after the commands that kerf saw: some work, such as an "
    "extension's, cannot be seen and is not in the device time";

}  // namespace kerf
