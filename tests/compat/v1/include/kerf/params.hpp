// Parameter values: how axes spell them, and how a case reads them back.
#pragma once

#include <kerf/abi.h>
#include <kerf/error.hpp>

#include <array>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace kerf {
inline namespace sdk {
namespace detail {

// The shortest text that reads back as the same number, whatever the locale.
template <class Number>
std::string spell(Number number) {
  if constexpr (std::is_floating_point_v<Number>) {
    // 1e6 as 1000000, which also reads back as an integer.
    if (std::abs(number) < Number(1e15) && number == std::trunc(number))
      return spell(static_cast<std::int64_t>(number));
  }
  std::array<char, 64> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), +number).ptr};
}

}  // namespace detail

// One point on an axis: a number or a text.
class Value {
 public:
  template <class Number>
  requires std::is_arithmetic_v<Number> Value(Number number) : text_(detail::spell(number)) {}
  Value(const char* text) : text_(text) {}
  Value(std::string text) : text_(std::move(text)) {}
  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

using Values = std::vector<Value>;

// first, first + step, ... up to and including `last`.
inline Values range(std::int64_t first, std::int64_t last, std::int64_t step = 1) {
  constexpr std::uint64_t most_points = 1'000'000;
  if (step < 1 || last < first) throw Stop(KERF_FAILED, "range needs first <= last and step >= 1");
  const auto start = static_cast<std::uint64_t>(first);
  const auto stride = static_cast<std::uint64_t>(step);
  const std::uint64_t steps = (static_cast<std::uint64_t>(last) - start) / stride;
  if (steps >= most_points) throw Stop(KERF_FAILED, "range is above the limit of 1000000 points");
  Values values;
  for (std::uint64_t i = 0; i <= steps; ++i) {
    values.emplace_back(static_cast<std::int64_t>(start + i * stride));
  }
  return values;
}

// first, first * factor, ... up to and including `last`.
inline Values geometric_range(std::int64_t first, std::int64_t last, std::int64_t factor = 2) {
  if (first < 1 || last < first || factor < 2) {
    throw Stop(KERF_FAILED, "geometric_range needs 1 <= first <= last and factor >= 2");
  }
  Values values{first};
  for (std::int64_t value = first; value <= last / factor;) values.emplace_back(value *= factor);
  return values;
}

// The parameter values of one case.
class Params {
 public:
  Params(const kerf_host* host, const kerf_params* handle) : host_(host), handle_(handle) {}

  // T is std::string, bool (spelled 0 or 1) or a number type that can hold the value.
  template <class T>
  T param(const char* name) const {
    const char* value = nullptr;
    detail::check(host_, host_->param(handle_, name, &value));
    if constexpr (std::is_same_v<T, std::string>) {
      return value;
    } else if constexpr (std::is_same_v<T, bool>) {
      const std::string_view text = value;
      if (text != "0" && text != "1") refuse(name, value, "0 or 1");
      return text == "1";
    } else {
      const std::string_view text = value;
      T number{};
      const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
      if (parsed.ec != std::errc{} || parsed.ptr != text.data() + text.size()) {
        refuse(name, value,
               std::integral<T> ? "a whole number in the range of the type asked for" : "a number");
      }
      return number;
    }
  }

 private:
  [[noreturn]] static void refuse(const std::string& name, const char* value, const char* wanted) {
    throw Stop(KERF_FAILED, "parameter " + name + " is '" + value + "', not " + wanted);
  }

  const kerf_host* host_;
  const kerf_params* handle_;
};

}  // namespace sdk
}  // namespace kerf
