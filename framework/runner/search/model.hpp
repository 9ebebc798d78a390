// A Gaussian process over settings: it predicts a figure, and how unsure that is.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "runner/search/space.hpp"

namespace kerf::search {

struct Prediction {
  double mean;
  double deviation;
};

class Model {
 public:
  explicit Model(const std::vector<Axis>& axes);
  ~Model();

  // `figures` belong to the first of `settings`, and should have a spread of about 1. The other
  // settings have none, but need no exploring, so the model grows sure of them. It takes `steps`
  // towards the weights of features that best explain the figures, from where the last fit ended.
  void fit(std::vector<Setting> settings, std::span<const double> figures, std::size_t steps);

  // Both need a fit. The means alone are much quicker.
  std::vector<Prediction> predict(std::span<const Setting> settings) const;
  std::vector<double> means(std::span<const Setting> settings) const;

 private:
  struct Parts;  // keeps Eigen, which is slow to compile, in one file
  std::unique_ptr<Parts> parts_;
};

// A fit takes the cube of their number.
inline constexpr std::size_t most_modelled = 256;

// For each axis, its share in how much a model of the cost's logarithm moves when that axis alone
// changes (Sobol's total effect, over the settings that were tried). The shares add up to 1. Empty
// if too few trials have a positive cost, or all have the same.
std::vector<double> importance(const std::vector<Axis>& axes, std::span<const Trial> trials);

}  // namespace kerf::search
