// The formulas are those of Rasmussen and Williams, Gaussian Processes for Machine Learning:
// Matérn's covariance of order 3/2, and the gradient of the marginal likelihood.
#include "runner/search/model.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <map>

#include "runner/search/features.hpp"

namespace kerf::search {

using Eigen::Index;
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

// A positive number that is learnt on the log scale, by Adam's steps under a log-normal prior.
class Learnt {
 public:
  explicit Learnt(double usual) : usual_(std::log(usual)), log_(usual_) {}

  double value() const { return std::exp(log_); }

  // `slope` is that of the log likelihood along the log of the value.
  void climb(double slope) {
    constexpr double prior_variance = 2;
    constexpr double stride = 0.15;
    slope -= (log_ - usual_) / prior_variance;
    drift_ += (slope - drift_) / 2;
    square_ += (slope * slope - square_) / std::min(++steps_, 20.0);
    log_ = std::clamp(log_ + stride * drift_ / std::sqrt(square_ + 1e-9), usual_ - 7, usual_ + 7);
  }

 private:
  double usual_;
  double log_;
  double drift_ = 0;
  double square_ = 0;
  double steps_ = 0;
};

struct Model::Parts {
  std::vector<Feature> features;
  std::vector<Learnt> weights;
  Learnt variance{1};
  Learnt noise{0.02};

  std::vector<Setting> known;
  Matrix lower;         // the Cholesky factor of their covariance
  Vector coefficients;  // of those that have a figure
  double level = 0;

  // Matérn's argument, with a row for each of the first `rows` known settings and a column for each
  // of `others`. A value's part in it is worked out once.
  Matrix distances(Index rows, std::span<const Setting> others) const {
    Matrix sum = Matrix::Zero(rows, std::ssize(others));
    for (std::size_t first = 0, last = 0; first < features.size(); first = last) {
      const std::size_t axis = features[first].axis;
      while (last < features.size() && features[last].axis == axis) ++last;
      std::map<std::size_t, Vector> by_value;
      for (Index column = 0; column < sum.cols(); ++column) {
        const std::size_t value = others[column][axis];
        const auto [part, fresh] = by_value.try_emplace(value, Vector::Zero(rows));
        for (std::size_t at = first; fresh && at < last; ++at) {
          const double weight = 3 * weights[at].value();
          for (Index row = 0; row < rows; ++row)
            part->second[row] += weight * features[at].squared_distance(known[row][axis], value);
        }
        sum.col(column) += part->second;
      }
    }
    return sum.cwiseSqrt();
  }

  Matrix covariance(const Matrix& distance) const {
    return variance.value() * (1 + distance.array()) * (-distance.array()).exp();
  }

  void divide_by_lower(Matrix& columns) const {
    lower.topLeftCorner(columns.rows(), columns.rows())
        .triangularView<Eigen::Lower>()
        .solveInPlace(columns);
  }

  // Returns the inverse of the covariance of the settings that have a figure.
  Matrix solve(const Matrix& distance, const Vector& figures) {
    Matrix all = covariance(distance);
    all.diagonal().array() += noise.value();
    lower = all.llt().matrixL();
    Matrix root = Matrix::Identity(figures.size(), figures.size());
    divide_by_lower(root);
    Matrix inverse = root.transpose() * root;
    // Trials crowd where the cost is low, and this mean counts a crowd about once.
    const Vector shares = inverse.rowwise().sum();
    level = shares.dot(figures) / shares.sum();
    coefficients = inverse * figures - level * shares;
    return inverse;
  }

  void learn(const Vector& figures) {
    const Index count = figures.size();
    const Matrix distance = distances(count, std::span(known).first(count));
    Matrix pull = -solve(distance, figures);
    pull += coefficients * coefficients.transpose();
    const Matrix along_square = -1.5 * variance.value() * pull.array() * (-distance.array()).exp();
    std::vector<std::size_t> values(count);
    for (std::size_t at = 0; at < features.size(); ++at) {
      const Feature& feature = features[at];
      for (Index row = 0; row < count; ++row) values[row] = known[row][feature.axis];
      double slope = 0;
      for (Index column = 0; column < count; ++column) {
        for (Index row = 0; row < column; ++row)
          slope +=
              along_square(row, column) * feature.squared_distance(values[row], values[column]);
      }
      weights[at].climb(weights[at].value() * slope);
    }
    variance.climb(pull.cwiseProduct(covariance(distance)).sum() / 2);
    noise.climb(noise.value() * pull.trace() / 2);
  }

  double mean_of(const Matrix& covariances, Index column) const {
    return level + covariances.col(column).head(coefficients.size()).dot(coefficients);
  }
};

Model::Model(const std::vector<Axis>& axes) : parts_(new Parts{features_of(axes)}) {
  for (const Feature& feature : parts_->features)
    parts_->weights.emplace_back(feature.usual_weight);
}

Model::~Model() = default;

void Model::fit(std::vector<Setting> settings, std::span<const double> figures, std::size_t steps) {
  Parts& own = *parts_;
  own.known = std::move(settings);
  const Vector wanted = Eigen::Map<const Vector>(figures.data(), std::ssize(figures));
  for (std::size_t step = 0; step < steps; ++step) own.learn(wanted);
  own.solve(own.distances(std::ssize(own.known), own.known), wanted);
}

std::vector<Prediction> Model::predict(std::span<const Setting> settings) const {
  const Parts& own = *parts_;
  Matrix shared = own.covariance(own.distances(std::ssize(own.known), settings));
  std::vector<Prediction> predictions(settings.size());
  for (Index at = 0; at < shared.cols(); ++at) predictions[at].mean = own.mean_of(shared, at);
  own.divide_by_lower(shared);
  const double variance = own.variance.value();
  for (Index at = 0; at < shared.cols(); ++at)
    predictions[at].deviation = std::sqrt(std::max(variance - shared.col(at).squaredNorm(), 1e-12));
  return predictions;
}

std::vector<double> Model::means(std::span<const Setting> settings) const {
  const Parts& own = *parts_;
  const Matrix shared = own.covariance(own.distances(own.coefficients.size(), settings));
  std::vector<double> means(settings.size());
  for (Index at = 0; at < shared.cols(); ++at) means[at] = own.mean_of(shared, at);
  return means;
}

}  // namespace kerf::search
