// The formulas are those of Rasmussen and Williams, Gaussian Processes for Machine Learning:
// Matérn's covariance of order 3/2, and the gradient of the marginal likelihood.
#include "runner/search/model.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "base/quantity.hpp"
#include "base/text.hpp"

namespace kerf::search {

// A way in which two values of an axis can be alike. The model learns how much each one counts.
struct Feature {
  std::size_t axis;
  std::vector<double> places;  // of each value, from 0 to 1; empty if all values are equally unlike
  double usual_weight;         // what is believed before any trial

  double squared_distance(std::size_t left, std::size_t right) const {
    if (places.empty()) return left == right ? 0 : 1;
    return (places[left] - places[right]) * (places[left] - places[right]);
  }
};

namespace {

using Column = std::vector<std::optional<double>>;

// A column for each part of the values: "16x8" and "16,8" have two.
std::vector<Column> numbers_in(const Axis& axis) {
  constexpr std::size_t most_parts = 4;
  std::vector<Column> columns(most_parts, Column(axis.values.size()));
  for (std::size_t at = 0; at < axis.values.size(); ++at) {
    std::string text = axis.values[at];
    std::ranges::replace(text, 'x', ',');
    const std::vector<std::string> parts = split(text, ',');
    for (std::size_t part = 0; part < std::min(parts.size(), most_parts); ++part) {
      const auto number = parse_number<double>(trimmed(parts[part]));
      if (number && std::isfinite(*number)) columns[part][at] = number;
    }
  }
  return columns;
}

// By rank, so that 1, 2, 4, 8 are as evenly spaced as 1, 2, 3, 4. A word lies in the middle. Empty
// with fewer than two numbers.
std::vector<double> places_in_order(const Column& column) {
  std::set<double> distinct;
  for (const auto& number : column) {
    if (number) distinct.insert(*number);
  }
  if (distinct.size() < 2) return {};
  const std::vector<double> sorted(distinct.begin(), distinct.end());
  std::vector<double> places;
  for (const auto& number : column) {
    places.push_back(
        number ? static_cast<double>(std::ranges::lower_bound(sorted, *number) - sorted.begin()) /
                     static_cast<double>(sorted.size() - 1)
               : 0.5);
  }
  return places;
}

// Empty if all are, or none is.
std::vector<double> powers_of_two(const Column& column) {
  std::vector<double> places;
  for (const auto& number : column) {
    int exponent = 0;
    places.push_back(number && (*number == 0 || std::frexp(*number, &exponent) == 0.5) ? 1 : 0);
  }
  return std::ranges::min(places) == std::ranges::max(places) ? std::vector<double>() : places;
}

// For each axis: whether two values are the same, how far apart they are in order, and whether they
// are powers of two, since hardware comes in those.
std::vector<Feature> features_of(const std::vector<Axis>& axes) {
  // Weights fall with the number of axes, so that two random settings are about one unit apart in
  // any space. Order counts most at first, as it lets one trial tell of the most others.
  const auto share = 1 / static_cast<double>(std::ranges::count_if(
                             axes, [](const Axis& axis) { return axis.values.size() > 1; }));
  std::vector<Feature> features;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    const std::size_t count = axes[axis].values.size();
    if (count < 2) continue;
    const std::size_t before = features.size();
    for (const Column& column : count > 2 ? numbers_in(axes[axis]) : std::vector<Column>()) {
      if (auto places = places_in_order(column); !places.empty())
        features.push_back({axis, std::move(places), 4 * share});
      if (auto places = powers_of_two(column); !places.empty())
        features.push_back({axis, std::move(places), share / 2});
    }
    features.push_back({axis, {}, features.size() > before ? share / 2 : 2 * share});
  }
  return features;
}

}  // namespace

using Eigen::Index;
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

// A positive number that is learnt on the log scale, by Adam's steps under a log-normal prior.
class Hyperparameter {
 public:
  explicit Hyperparameter(double usual) : usual_(std::log(usual)), log_(usual_) {}

  double value() const { return std::exp(log_); }

  // `slope` is that of the log likelihood along the log of the value.
  void ascend(double slope) {
    constexpr double prior_variance = 2;
    constexpr double learning_rate = 0.15;
    slope -= (log_ - usual_) / prior_variance;
    momentum_ += (slope - momentum_) / 2;
    square_ += (slope * slope - square_) / std::min(++steps_, 20.0);
    log_ = std::clamp(log_ + learning_rate * momentum_ / std::sqrt(square_ + 1e-9), usual_ - 7,
                      usual_ + 7);
  }

 private:
  double usual_;
  double log_;
  double momentum_ = 0;
  double square_ = 0;
  double steps_ = 0;
};

struct Model::Parts {
  std::vector<Feature> features;
  std::vector<Hyperparameter> weights;
  Hyperparameter variance{1};
  Hyperparameter noise{0.02};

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
      weights[at].ascend(weights[at].value() * slope);
    }
    variance.ascend(pull.cwiseProduct(covariance(distance)).sum() / 2);
    noise.ascend(noise.value() * pull.trace() / 2);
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

std::vector<double> importance(const std::vector<Axis>& axes, std::span<const Trial> trials) {
  constexpr std::size_t fewest_trials = 8;
  std::vector<Setting> settings;
  std::vector<double> figures;
  // The earliest trials are the most evenly spread.
  for (const Trial& trial : trials) {
    if (!trial.cost || *trial.cost <= 0 || settings.size() == most_modelled) continue;
    settings.push_back(trial.setting);
    figures.push_back(std::log(*trial.cost));
  }
  if (figures.size() < fewest_trials) return {};
  const double range = std::ranges::max(figures) - std::ranges::min(figures);
  if (range == 0) return {};
  for (double& figure : figures) figure *= 4 / range;
  Model model(axes);
  model.fit(settings, figures, 30);

  const std::vector<double> before = model.means(settings);
  Random random(1);
  std::vector<double> shares(axes.size());
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    for (int repeat = 0; repeat < 4; ++repeat) {
      std::vector<Setting> changed = settings;
      for (Setting& setting : changed) setting[axis] = below(axes[axis].values.size(), random);
      const std::vector<double> after = model.means(changed);
      for (std::size_t at = 0; at < after.size(); ++at)
        shares[axis] += (after[at] - before[at]) * (after[at] - before[at]);
    }
  }
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  if (total == 0) return {};
  for (double& share : shares) share /= total;
  return shares;
}

}  // namespace kerf::search
