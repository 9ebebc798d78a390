// Side b against side a, from the pairs of launches so far.
#pragma once

#include <functional>
#include <vector>

#include "base/comparison.hpp"
#include "base/policy.hpp"
#include "results/store/pairs.hpp"
#include "verdict/statistics/paired.hpp"

namespace kerf {

// It may be asked again after every added pair. `cases` counts all that are paired together, and
// so share the chance of a false alarm.
std::vector<Comparison> judge_sides(const Sides& sides, std::size_t cases, const Policy& policy);

// What is stored of two sides, for each judged metric; nothing unless both gave times of one clock.
std::map<std::string, PairFigures> pair_figures(const Sides& sides, const Policy& policy);

// The same verdicts from what was stored. `result` is the new side's, and is ok.
std::vector<Comparison> judge_record(const Result& result, const PairRecord& record,
                                     const Policy& policy);

// Whether each has one command, whose device time leaves out nothing that a change could alter.
bool are_lone(const Sides& sides);

double time_threshold(const Result& result, const Policy& policy);
// The enqueue time's, as the wall time holds the host's noise too.
double wall_threshold(const Result& result, const Policy& policy);

// Of side b, on `clock`. As a verdict does, it follows the wall time where that contradicts the
// device's. There is none unless both are ok.
std::optional<Speedup> speedup_between(const Sides& sides, Clock clock);

// Whether the wall time is, or may turn out to be, the one that counts.
bool may_be_by_wall_time(const Sides& sides);

// Whether more pairs could still narrow it, or show that the wall time contradicts it.
bool is_speedup_open(const Sides& sides);

// Which verdicts are worth more pairs. One that looks level could only become `unchanged`.
enum class Settle { every_verdict, only_changes };

// The test of a StoppingRule: whether more pairs could still settle such a verdict.
std::function<bool(const Sides&)> while_inconclusive(const Policy& policy, std::size_t cases,
                                                     Settle which = Settle::every_verdict);

// Its other test: whether a figure has changed, or one of the host's times may have.
std::function<bool(const Sides&)> has_signs_of_change(const Policy& policy, std::size_t cases);

}  // namespace kerf
