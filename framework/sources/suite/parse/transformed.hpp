// Turns a step's `transform` into a plan of the SDK's.
#pragma once

#include <kerf/transform/plan.hpp>

#include <cstddef>
#include <string>
#include <vector>

#include "sources/suite/parse/instance.hpp"

namespace kerf::suite {

std::vector<std::string> shipped_transformations();

struct Transformed {
  transform::Plan plan;
  // Positions among the operands: the plan's signature by name, then the step's other arguments.
  std::vector<std::size_t> arguments;
};

// Throws Error with the place of the mistake.
Transformed plan_transform(const Call& call, const Instance& instance, const Scope& scope,
                           const std::string& source);

}  // namespace kerf::suite
