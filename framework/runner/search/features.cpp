#include "runner/search/features.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/quantity.hpp"
#include "base/text.hpp"

namespace kerf::search {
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

}  // namespace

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

}  // namespace kerf::search
