// Medians and quantiles, which both the measuring and the judging side need.
#pragma once

#include <vector>

namespace kerf {

// Interpolates between neighbours. `values` must not be empty; `share` is in [0, 1].
double quantile(std::vector<double> values, double share);

double median(std::vector<double> values);

// The mean without the highest and the lowest eighth, which from three values on is one at least.
double inner_mean(std::vector<double> values);

// Of two values or more.
double standard_deviation(const std::vector<double>& values);

// The standard error of the median of independent values, as a share of it, from their quartiles.
double relative_error_of_median(std::vector<double> values);

}  // namespace kerf
