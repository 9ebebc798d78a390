// Side b against side a, from the pairs of launches so far.
#pragma once

#include <span>
#include <vector>

#include "base/comparison.hpp"
#include "base/policy.hpp"
#include "results/store/pairs.hpp"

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

// What is stored of two sides, for each judged metric; nothing unless both gave times of one clock.
std::map<std::string, PairFigures> pair_figures(const Sides& sides, const Policy& policy);

// The same verdicts from what was stored. `result` is the new side's, and is ok.
std::vector<Comparison> judge_record(const Result& result, const PairRecord& record,
                                     const Policy& policy);

// Whether more pairs could still change the exit status or settle the case's time.
bool is_open(const std::vector<Comparison>& comparisons);

}  // namespace kerf
