// Cuts a series into stretches that are each level or steadily sloping.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace kerf {

// A shorter stretch could be a few odd nights.
inline constexpr std::size_t shortest_segment = 3;

struct Segment {
  std::size_t begin;
  std::size_t end;
  double mean;
  double slope;  // for each position; 0 in a level segment

  double at(std::size_t position) const {
    return mean +
           slope * (static_cast<double>(position) - static_cast<double>(begin + end - 1) / 2);
  }
};

// The cut with the least squared error, plus `penalty` for each segment and for each slope:
// optimal partitioning. It is exact up to 70 values, and beyond that drops the least likely cuts,
// so that its time is linear in the length. `values` must not be empty.
std::vector<Segment> segment(std::span<const double> values, double penalty);

}  // namespace kerf
