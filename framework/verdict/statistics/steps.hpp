// Finds when a series changed: steps, and drift that no single night shows.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace kerf {

struct Step {
  std::size_t index;  // of the first night after the step
  double ratio;       // the level after it / the level before it
};

struct Drift {
  std::size_t first;
  std::size_t last;
  double ratio;  // the trend's level on night `last` / on night `first`
};

struct Changes {
  std::vector<Step> steps;  // oldest first
  std::optional<Drift> drift;
};

// `nights` holds each night's launch medians, oldest first.
Changes find_changes(std::span<const std::vector<double>> nights);

}  // namespace kerf
