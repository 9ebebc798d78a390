// `kerf ab`: side b against side a, from the pairs of launches so far.
#pragma once

#include <span>
#include <vector>

#include "core/comparison.hpp"
#include "core/policy.hpp"
#include "core/result.hpp"

namespace kerf {

// One case on both sides. A side that lacks the case is null.
struct Sides {
  const Result* a = nullptr;
  const Result* b = nullptr;
  std::span<const Times> ratios;  // b over a, for each pair of launches
};

// It may be asked again after every added pair. `cases` counts all that are paired together, and
// so share the chance of a false alarm.
std::vector<Comparison> judge_sides(const Sides& sides, std::size_t cases, const Policy& policy);

// Whether more pairs could still change the exit status or settle the case's time.
bool is_open(const std::vector<Comparison>& comparisons);

}  // namespace kerf
