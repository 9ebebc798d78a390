// The input and the exact answer of a reduction, kerf's own or a library's.
#pragma once

#include <kerf/periodic.hpp>
#include <kerf/plugin.hpp>

#include <array>
#include <limits>
#include <numeric>

#include "common.hpp"

namespace built_in {

template <class T>
struct Problem {
  kerf::Buffer<T> values;
  T identity;
  T expected;
};

// Small whole numbers, none of them 0, that add up to 1. So the sum of many periods stays small, a
// float sum is exact in any order, and the check needs no tolerance that could hide a lost element.
inline std::vector<int> summands() {
  auto values = kerf::random<int>(kerf::prime_period, -8, 7);
  for (int& value : values) value += value >= 0 ? 1 : 0;
  int excess = std::accumulate(values.begin(), values.end(), -1);
  for (int& value : values) {
    const int step = std::clamp(excess, -1, 1);
    if (value == step) continue;
    value -= step;
    excess -= step;
  }
  return values;
}

template <class T>
Problem<T> sum_problem(const kerf::State& state, std::size_t n) {
  const std::vector<int> whole = summands();
  std::int64_t sum = 0;
  for (std::size_t at = 0; at < whole.size(); ++at) {
    sum += whole[at] * static_cast<std::int64_t>(occurrences(at, whole.size(), n));
  }
  return {kerf::periodic_buffer(state, std::vector<T>(whole.begin(), whole.end()), n), 0,
          static_cast<T>(sum)};
}

// The answer to `min` or `max` occurs once, or any one period would give it.
template <class T>
Problem<T> make_problem(const kerf::State& state, const std::string& op, std::size_t n) {
  if (op == "sum") return sum_problem<T>(state, n);
  if (op != "min" && op != "max") throw std::invalid_argument("op must be sum, min or max");
  constexpr int bound = 1 << 24;
  const auto whole = kerf::random<int>(kerf::prime_period, 1 - bound, bound - 1);
  auto values = kerf::periodic_buffer(state, std::vector<T>(whole.begin(), whole.end()), n);
  const T extreme = static_cast<T>(op == "min" ? -bound : bound);
  values.write(std::array{extreme}, n / 7 * 5);
  using Limits = std::numeric_limits<T>;
  return {std::move(values), op == "min" ? Limits::max() : Limits::lowest(), extreme};
}

// 4 MiB and 1 GiB of floats.
inline kerf::Family with_sum_sizes(const kerf::Family& family) {
  return family.axis("n", {1 << 20, 1 << 28}).tag("large", above("n", 1 << 22));
}

}  // namespace built_in
