// Pairs the results of one case under several drivers by the code that they ran.
#pragma once

#include <vector>

#include "views/matrix_columns.hpp"

namespace kerf {

struct Pairing {
  const LatestResult* base;  // null if the reference lacks the case
  const LatestResult* cell;
};

// `row` has the candidates of each column that ran the case, the reference's first. Of its results,
// this takes the newest among those whose code the most other columns ran too.
const LatestResult* most_shared_base(const std::vector<const Candidates*>& row);

// A result with the code of `base`; else the newest with any code that the reference ran; else the
// newest. A newest result that is not ok is the news, and no older one stands in for it.
Pairing pair_by_code(const Candidates& reference, const LatestResult* base, const Candidates& own);

}  // namespace kerf
