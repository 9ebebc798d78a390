// How many pairs a case needs tonight, by what the result of its pinned build has shown.
#pragma once

#include <optional>

#include "base/comparison.hpp"
#include "base/policy.hpp"

namespace kerf {

// On one clock, and by more than that share.
bool is_slower(const Result& tonight, const std::optional<Result>& pinned, double by = 0);

// Whether runs of tonight's build alone could show that it needs no pairs. A pair of programs costs
// two whole runs, and a card's records repeat from night to night.
bool may_need_no_pairs(const Result& pinned, const Policy& policy);

// Whether the two are so alike, and their card's state too, that pairs would show no change.
bool reads_as_before(const Result& earlier, const Result& tonight, const Policy& policy);

// Beyond the fewest. `cases` are paired tonight.
bool needs_more_pairs(const std::optional<Result>& pinned, const Sides& sides, std::size_t cases,
                      const Policy& policy);

}  // namespace kerf
