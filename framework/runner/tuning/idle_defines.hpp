// Finds swept defines that reach no kernel, as a misspelt one does.
#pragma once

#include <string>
#include <vector>

#include "runner/tuning/evaluator.hpp"

namespace kerf::tuning {

// The names of the axes that change nothing but defines which no file of a suite's kernels
// mentions. The evaluator's latest job must be the default's. It is quiet in any doubt.
std::vector<std::string> find_idle_axes(const Problem& problem, Evaluator& evaluator);

}  // namespace kerf::tuning
