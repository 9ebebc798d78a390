#include "verdict/statistics/geometric_means.hpp"

#include <algorithm>
#include <cmath>

namespace kerf {
namespace {

Ratio mean_over(const RatioColumn& column, const std::vector<std::size_t>& rows) {
  double middle = 0;
  Interval bounds{0, 0};
  bool bounded = true;
  for (const std::size_t row : rows) {
    const Ratio& ratio = *column[row];
    middle += std::log(ratio.value);
    bounded = bounded && ratio.interval;
    if (!bounded) continue;
    bounds.low += std::log(ratio.interval->low);
    bounds.high += std::log(ratio.interval->high);
  }
  const auto root = [&](double sum) { return std::exp(sum / static_cast<double>(rows.size())); };
  if (!bounded) return {root(middle), std::nullopt};
  return {root(middle), Interval{root(bounds.low), root(bounds.high)}};
}

}  // namespace

GeometricMeans geometric_means(std::span<const RatioColumn> columns) {
  GeometricMeans result{{}, RatioColumn(columns.size())};
  std::vector<std::size_t> used;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    if (std::ranges::any_of(columns[column], [](const auto& ratio) { return ratio.has_value(); })) {
      used.push_back(column);
    }
  }
  if (used.empty()) return result;
  for (std::size_t row = 0; row < columns.front().size(); ++row) {
    if (std::ranges::all_of(used,
                            [&](std::size_t column) { return columns[column][row].has_value(); })) {
      result.rows.push_back(row);
    }
  }
  if (result.rows.empty()) return result;
  for (const std::size_t column : used)
    result.means[column] = mean_over(columns[column], result.rows);
  return result;
}

}  // namespace kerf
