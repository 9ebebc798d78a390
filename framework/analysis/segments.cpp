#include "analysis/segments.hpp"

#include <algorithm>

namespace kerf {
namespace {

constexpr std::size_t shortest_slope = 12;

// Of the values before a position.
struct Sums {
  double values = 0;
  double moments = 0;  // of value times position
};

struct Fit {
  Segment segment;
  double gain;  // the sum of squares that it explains, less its penalties
};

Fit fit(const std::vector<Sums>& sums, std::size_t begin, std::size_t end, double penalty) {
  const auto count = static_cast<double>(end - begin);
  const double sum = sums[end].values - sums[begin].values;
  Fit result{{begin, end, sum / count, 0}, sum * sum / count - penalty};
  if (end - begin < shortest_slope) return result;

  const double middle = static_cast<double>(begin + end - 1) / 2;
  const double moment = sums[end].moments - sums[begin].moments - middle * sum;
  const double slope = moment * 12 / (count * (count * count - 1));
  const double gain = slope * moment - penalty;
  if (gain > 0) {
    result.segment.slope = slope;
    result.gain += gain;
  }
  return result;
}

}  // namespace

std::vector<Segment> segment(std::span<const double> values, double penalty) {
  const std::size_t count = values.size();
  std::vector<Sums> sums(count + 1);
  for (std::size_t i = 0; i < count; ++i) {
    sums[i + 1] = {sums[i].values + values[i],
                   sums[i].moments + static_cast<double>(i) * values[i]};
  }
  // The last segment of the best cut of the first `end` values, and the gain of that whole cut.
  std::vector<Fit> best(count + 1);
  for (std::size_t end = 1; end <= count; ++end) {
    best[end] = fit(sums, 0, end, penalty);
    for (std::size_t begin = shortest_segment; begin + shortest_segment <= end; ++begin) {
      Fit last = fit(sums, begin, end, penalty);
      last.gain += best[begin].gain;
      if (last.gain > best[end].gain) best[end] = last;
    }
  }
  std::vector<Segment> segments;
  for (std::size_t end = count; end > 0; end = segments.back().begin) {
    segments.push_back(best[end].segment);
  }
  std::reverse(segments.begin(), segments.end());
  return segments;
}

}  // namespace kerf
