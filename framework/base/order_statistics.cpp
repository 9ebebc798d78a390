#include "base/order_statistics.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace kerf {

double quantile(std::vector<double> values, double share) {
  if (values.empty()) throw std::invalid_argument("a quantile needs at least one value");
  const double position = share * static_cast<double>(values.size() - 1);
  const auto index = static_cast<std::ptrdiff_t>(position);
  const auto below = values.begin() + index;
  std::nth_element(values.begin(), below, values.end());
  const double fraction = position - static_cast<double>(index);
  if (fraction == 0) return *below;
  return *below + fraction * (*std::min_element(below + 1, values.end()) - *below);
}

double median(std::vector<double> values) { return quantile(std::move(values), 0.5); }

double inner_mean(std::vector<double> values) {
  std::ranges::sort(values);
  const std::ptrdiff_t count = std::ssize(values);
  const std::ptrdiff_t cut = count < 3 ? 0 : std::max<std::ptrdiff_t>(count / 8, 1);
  return std::reduce(values.begin() + cut, values.end() - cut) /
         static_cast<double>(count - 2 * cut);
}

double standard_deviation(const std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::reduce(values.begin(), values.end()) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / (count - 1));
}

double relative_error_of_median(std::vector<double> values) {
  constexpr double error_per_quartile_range = 0.929;  // of the normal distribution
  const double range = quantile(values, 0.75) - quantile(values, 0.25);
  const double root = std::sqrt(static_cast<double>(values.size()));
  return range == 0 ? 0 : error_per_quartile_range * range / root / median(std::move(values));
}

}  // namespace kerf
