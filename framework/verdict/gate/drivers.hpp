// Judges any number of sides that have taken turns, from their results alone.
#pragma once

#include <span>

#include "base/policy.hpp"
#include "base/qualification.hpp"
#include "results/history/series.hpp"

namespace kerf {

// The verdicts on so many cases under so many sides, which share the chance of a false alarm.
std::size_t count_verdicts(std::size_t cases, std::size_t sides);

// Whether more turns are due, for the results of one case in the order of their sides: a change
// may yet show, or its size is not known to about 20%.
bool needs_more_turns(std::span<const Result* const> results, std::size_t verdicts,
                      const Policy& policy);

// `results` are all those of one `ab` run.
Qualification qualify(std::span<const Result> results, const Renames& renames,
                      const Policy& policy);

}  // namespace kerf
