// Checks for a verify callback. Each one ends the case as `wrong` when it fails, and NaN fails all.
#pragma once

#include <kerf/error.hpp>
#include <kerf/params.hpp>
#include <kerf/types.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <iterator>
#include <string>
#include <type_traits>
#include <utility>

namespace kerf {
inline namespace sdk {

// A value passes if |actual - expected| <= absolute + relative * |expected|.
struct Tolerance {
  double relative = 0;
  double absolute = 0;
};

inline void expect(bool holds, const std::string& message) {
  if (!holds) throw Stop(KERF_WRONG, message);
}

namespace detail {

template <class T>
concept Sequence = requires(const T& values) {
  std::size(values);
  values[0];
};

template <class T>
std::string show(const T& value) {
  if constexpr (std::is_arithmetic_v<T>) {
    return spell(value);
  } else if constexpr (is_narrow_real<T>) {
    return spell(static_cast<float>(value));
  } else if constexpr (Sequence<T>) {
    std::string text;
    for (const auto& lane : value) text += (text.empty() ? "(" : ", ") + show(lane);
    return text + ")";
  } else if constexpr (requires { value.imag(); }) {
    return "(" + spell(value.real()) + ", " + spell(value.imag()) + ")";
  } else {
    return "another value";
  }
}

template <class A, class E>
bool equal(const A& actual, const E& expected) {
  if constexpr (std::is_integral_v<A> && std::is_integral_v<E>) {
    return std::cmp_equal(+actual, +expected);
  } else if constexpr (std::is_arithmetic_v<A> && std::is_arithmetic_v<E>) {
    return static_cast<long double>(actual) == static_cast<long double>(expected);
  } else {
    return actual == expected;
  }
}

template <class T>
auto widen(const T& value) {
  if constexpr (std::is_convertible_v<T, double>) {
    return static_cast<double>(value);
  } else {
    return std::complex<double>(value);
  }
}

template <class A, class E>
bool near(const A& actual, const E& expected, const Tolerance& tolerance) {
  if constexpr (Sequence<A>) {  // a vector, lane by lane
    return std::equal(
        actual.begin(), actual.end(), expected.begin(), expected.end(),
        [&](const auto& got, const auto& wanted) { return near(got, wanted, tolerance); });
  } else {
    const auto difference = widen(actual) - widen(expected);
    // Most values pass here, which spares a complex one two square roots.
    if (std::abs(std::real(difference)) + std::abs(std::imag(difference)) < tolerance.absolute) {
      return true;
    }
    if (widen(actual) == widen(expected)) return true;
    const double error = std::abs(difference);
    // An infinite expectation would otherwise allow any error.
    return std::isfinite(error) &&
           error <= tolerance.absolute + tolerance.relative * std::abs(widen(expected));
  }
}

template <class A, class E, class Agree>
void compare_each(const A& actual, const E& expected, const Agree& agree) {
  const std::size_t count = std::size(actual);
  if (count == 0) throw Stop(KERF_FAILED, "a check was given no values, so it could never fail");
  if constexpr (Sequence<E>) {
    expect(count == std::size(expected),
           "got " + spell(count) + " values, expected " + spell(std::size(expected)));
  }
  const auto wanted = [&](std::size_t index) {
    if constexpr (Sequence<E>) {
      return expected[index];
    } else {
      return expected;
    }
  };
  std::size_t differing = 0;
  std::size_t first = 0;
  for (std::size_t index = 0; index < count; ++index) {
    if (!agree(actual[index], wanted(index)) && differing++ == 0) first = index;
  }
  if (differing == 0) return;
  throw Stop(KERF_WRONG, spell(differing) + " of " + spell(count) + " values differ; at index " +
                             spell(first) + " got " + show(actual[first]) + ", expected " +
                             show(wanted(first)));
}

template <class A, class E, class Agree>
void compare(const A& actual, const E& expected, const Agree& agree) {
  if constexpr (Sequence<A>) {
    compare_each(actual, expected, agree);
  } else if (!agree(actual, expected)) {
    throw Stop(KERF_WRONG, "got " + show(actual) + ", expected " + show(expected));
  }
}

}  // namespace detail

// Both take two values, two sequences, or a sequence and the value of its every element.
template <class A, class E>
void expect_eq(const A& actual, const E& expected) {
  detail::compare(actual, expected,
                  [](const auto& got, const auto& wanted) { return detail::equal(got, wanted); });
}

template <class A, class E>
void expect_near(const A& actual, const E& expected, const Tolerance& tolerance) {
  detail::compare(actual, expected, [&](const auto& got, const auto& wanted) {
    return detail::near(got, wanted, tolerance);
  });
}

}  // namespace sdk
}  // namespace kerf
