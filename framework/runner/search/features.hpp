// The ways in which two values of an axis can be alike. A model learns how much each one counts.
#pragma once

#include <vector>

#include "runner/search/space.hpp"

namespace kerf::search {

struct Feature {
  std::size_t axis;
  std::vector<double> places;  // of each value, from 0 to 1; empty if all values are equally unlike
  double usual_weight;         // what is believed before any trial

  double squared_distance(std::size_t left, std::size_t right) const {
    if (places.empty()) return left == right ? 0 : 1;
    return (places[left] - places[right]) * (places[left] - places[right]);
  }
};

// For each axis: whether two values are the same, how far apart they are in order, and whether they
// are powers of two, since hardware comes in those.
std::vector<Feature> features_of(const std::vector<Axis>& axes);

}  // namespace kerf::search
