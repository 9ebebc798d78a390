#include "verdict/statistics/geometric_means.hpp"

#include <algorithm>
#include <cmath>

namespace kerf {

GeometricMeans geometric_means(std::span<const RatioColumn> columns) {
  GeometricMeans result{{}, RatioColumn(columns.size())};
  const auto has_ratio = [](const Finding& each) { return each.ratio.has_value(); };
  std::vector<std::size_t> used;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    if (std::ranges::any_of(columns[column], has_ratio)) used.push_back(column);
  }
  if (used.empty()) return result;
  for (std::size_t row = 0; row < columns.front().size(); ++row) {
    if (std::ranges::all_of(used, [&](std::size_t at) { return has_ratio(columns[at][row]); }))
      result.rows.push_back(row);
  }
  if (result.rows.empty()) return result;
  const auto count = static_cast<double>(result.rows.size());
  for (const std::size_t column : used) {
    for (const auto part : {&Finding::ratio, &Finding::ratio_low, &Finding::ratio_high}) {
      double sum = 0;
      for (const std::size_t row : result.rows)
        sum += std::log((columns[column][row].*part).value_or(std::nan("")));
      if (!std::isnan(sum)) result.means[column].*part = std::exp(sum / count);
    }
  }
  return result;
}

}  // namespace kerf
