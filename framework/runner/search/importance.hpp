// Which axes the cost depends on.
#pragma once

#include <span>
#include <vector>

#include "runner/search/space.hpp"

namespace kerf::search {

// For each axis, its share in how much a model of the cost's logarithm moves when that axis alone
// changes (Sobol's total effect, over the settings that were tried). The shares add up to 1. Empty
// if too few trials have a positive cost, or all have the same.
std::vector<double> importance(const std::vector<Axis>& axes, std::span<const Trial> trials);

}  // namespace kerf::search
