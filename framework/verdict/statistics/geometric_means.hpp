// Sums up each column of a matrix of ratios in one figure.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/verdict.hpp"

namespace kerf {

// One entry a row. Only its ratio and the interval of that count, and it may lack both.
using RatioColumn = std::vector<Finding>;

struct GeometricMeans {
  std::vector<std::size_t> rows;  // those with a ratio in every column that has any
  RatioColumn means;              // one entry a column, over those rows
};

// The cases of a column share its machine's periods, so their errors do not average out. A mean's
// interval is therefore the mean of their bounds, which holds whenever all of theirs do.
GeometricMeans geometric_means(std::span<const RatioColumn> columns);

}  // namespace kerf
