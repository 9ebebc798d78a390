// Looks for work that a case with native handles has put where kerf does not time it.
#pragma once

#include <string>

#include "core/launch.hpp"
#include "device/queue.hpp"
#include "measure/shares.hpp"
#include "measure/stopwatch.hpp"

namespace kerf {

struct StrayWork {
  std::string hollow_bracket;  // why the device time is meaningless; empty if it is not
  std::string untimed;         // a warning; empty if there is none
};

// Times some empty brackets, held as the case's were, and holds the case's `medians` against them.
StrayWork find_stray_work(Queue& queue, Stopwatch::Hold hold, const Shares& shares,
                          const Times& medians);

}  // namespace kerf
