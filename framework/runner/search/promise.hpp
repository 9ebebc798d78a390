// How much a setting promises, given the trials so far: the expected improvement on the best one,
// times the chance that it works at all.
#pragma once

#include <span>
#include <vector>

#include "runner/search/model.hpp"

namespace kerf::search {

class Promise {
 public:
  explicit Promise(const std::vector<Axis>& axes) : cost_(axes), failure_(axes) {}

  // `trials` are sorted, the best first and the failed last, and at least one worked. `pending` are
  // chosen, but not yet tried.
  void learn(std::span<const Trial> trials, std::span<const Setting> pending);

  std::vector<double> of(std::span<const Setting> settings) const;

 private:
  Model cost_;
  Model failure_;
  std::size_t learnt_ = 0;  // trials
  bool any_failed_ = false;
  double best_ = 0;
};

}  // namespace kerf::search
