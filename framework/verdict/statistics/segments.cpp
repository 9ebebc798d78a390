#include "verdict/statistics/segments.hpp"

#include <algorithm>

namespace kerf {
namespace {

constexpr std::size_t shortest_slope = 12;
constexpr std::size_t most_starts = 64;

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

// A place where the last segment may begin, and the gain of the best cut that has it.
struct Start {
  std::size_t begin;
  double gain;
};

// Two starts that lie far closer to each other than to the end give nearly the same last segment,
// so what follows can hardly reverse their order. Keeps the better one.
void thin_out(std::vector<Start>& starts, std::size_t end) {
  constexpr std::size_t far_closer = 8;
  std::size_t kept = 0;
  for (const Start& start : starts) {
    if ((start.begin - starts[kept].begin) * far_closer >= end - start.begin) {
      starts[++kept] = start;
    } else if (start.gain > starts[kept].gain) {
      starts[kept] = start;
    }
  }
  starts.resize(kept + 1);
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
  std::vector<Start> starts;
  for (std::size_t end = 1; end <= count; ++end) {
    best[end] = fit(sums, 0, end, penalty);
    if (end >= 2 * shortest_segment) starts.push_back({end - shortest_segment, 0});
    for (Start& start : starts) {
      Fit last = fit(sums, start.begin, end, penalty);
      start.gain = last.gain += best[start.begin].gain;
      if (last.gain > best[end].gain) best[end] = last;
    }
    if (starts.size() > most_starts) thin_out(starts, end);
  }
  std::vector<Segment> segments;
  for (std::size_t end = count; end > 0; end = segments.back().begin) {
    segments.push_back(best[end].segment);
  }
  std::reverse(segments.begin(), segments.end());
  return segments;
}

}  // namespace kerf
