// Seeded inputs that are the same with every compiler, which <random>'s distributions are not.
#pragma once

#include <kerf/error.hpp>
#include <kerf/types.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace kerf {
inline namespace sdk {
namespace detail {

// Steele, Lea and Flood's SplitMix64, as a function of the position in the stream.
constexpr std::uint64_t random_bits(std::uint64_t seed, std::uint64_t position) {
  std::uint64_t bits = seed + (position + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

}  // namespace detail

// `count` values spread evenly over [low, high].
template <class T>
requires(!detail::is_narrow_real<T>) std::vector<T> random(std::size_t count,
                                                           std::type_identity_t<T> low,
                                                           std::type_identity_t<T> high,
                                                           std::uint64_t seed = 1) {
  static_assert(std::is_arithmetic_v<T>, "random makes integers or reals");
  if (!(low <= high)) throw Stop(KERF_FAILED, "random needs low <= high");
  std::vector<T> values(count);
  for (std::size_t index = 0; index < count; ++index) {
    const std::uint64_t bits = detail::random_bits(seed, index);
    if constexpr (std::is_integral_v<T>) {
      const auto first = static_cast<std::uint64_t>(+low);
      const std::uint64_t width = static_cast<std::uint64_t>(+high) - first + 1;  // 0: all 2^64
      values[index] = static_cast<T>(first + (width == 0 ? bits : bits % width));
    } else {
      const double share = static_cast<double>(static_cast<std::int64_t>(bits >> 11)) * 0x1p-53;
      values[index] = std::clamp(static_cast<T>(low * (1 - share) + high * share), low, high);
    }
  }
  return values;
}

// The same for Half, BFloat16 and fp8, rounded to the nearest.
template <class T>
requires(detail::is_narrow_real<T>) std::vector<T> random(std::size_t count, double low,
                                                          double high, std::uint64_t seed = 1) {
  const std::vector<double> exact = random<double>(count, low, high, seed);
  return std::vector<T>(exact.begin(), exact.end());
}

}  // namespace sdk
}  // namespace kerf
