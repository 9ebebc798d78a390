// Sums up each column of a matrix of ratios in one figure.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace kerf {

struct Interval {
  double low;
  double high;
};

struct Ratio {
  double value;
  std::optional<Interval> interval;
};

// One entry a row; none where there is no ratio.
using RatioColumn = std::vector<std::optional<Ratio>>;

struct GeometricMeans {
  std::vector<std::size_t> rows;  // those with a ratio in every column that has any
  RatioColumn means;              // one entry a column, over those rows
};

// The cases of a column share its machine's periods, so their errors do not average out. A mean's
// interval is therefore the mean of their bounds, which holds whenever all of theirs do.
GeometricMeans geometric_means(std::span<const RatioColumn> columns);

}  // namespace kerf
