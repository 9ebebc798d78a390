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

// The comparisons of each element, in order. It may be asked again after every added pair.
std::vector<std::vector<Comparison>> judge_sides(std::span<const Sides> cases,
                                                 const Policy& policy);

// Whether more pairs could still change the exit status or settle the case's time.
bool is_open(const std::vector<Comparison>& comparisons);

}  // namespace kerf
