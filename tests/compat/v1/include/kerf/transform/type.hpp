// The types of transformed values, and the rules that tie one value's type to the others'.
#pragma once

#include <kerf/error.hpp>

#include <complex>
#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <type_traits>
#include <utility>

namespace kerf {
inline namespace sdk {
namespace transform {

// In a kernel: float, double, float2 and double2.
enum class Type { float32, float64, complex64, complex128 };

constexpr bool is_complex(Type type) { return type == Type::complex64 || type == Type::complex128; }
constexpr bool is_double(Type type) { return type == Type::float64 || type == Type::complex128; }

constexpr std::size_t size_of(Type type) {
  return (is_double(type) ? sizeof(double) : sizeof(float)) * (is_complex(type) ? 2 : 1);
}

inline std::string to_string(Type type) {
  return std::string(is_complex(type) ? "complex " : "") + (is_double(type) ? "double" : "float");
}

namespace detail {

constexpr Type type_with(bool complex, bool wide) {
  if (complex) return wide ? Type::complex128 : Type::complex64;
  return wide ? Type::float64 : Type::float32;
}

template <class T>
constexpr std::optional<Type> find_type() {
  if constexpr (std::is_same_v<T, float>) return Type::float32;
  if constexpr (std::is_same_v<T, double>) return Type::float64;
  if constexpr (std::is_same_v<T, std::complex<float>>) return Type::complex64;
  if constexpr (std::is_same_v<T, std::complex<double>>) return Type::complex128;
  return std::nullopt;
}

// Being complex, or being double. A value has it `always`, or if any of the variables has it.
struct Trait {
  bool always = false;
  std::set<std::string> variables{};

  friend Trait operator|(Trait left, const Trait& right) {
    left.always = left.always || right.always;
    left.variables.insert(right.variables.begin(), right.variables.end());
    return left;
  }
};

}  // namespace detail

template <class T>
requires(detail::find_type<T>().has_value()) inline constexpr Type type_of =
    *detail::find_type<T>();

// A Type, a variable such as "T", or a function below of those. A variable stands for one type
// throughout a kernel, or throughout one connection of a transformation.
class TypeRule {
 public:
  TypeRule(Type type) : TypeRule(to_string(type), {is_complex(type)}, {is_double(type)}) {}
  TypeRule(const char* variable) : TypeRule(std::string(variable)) {}
  TypeRule(const std::string& variable)
      : TypeRule(variable, {false, {variable}}, {false, {variable}}) {
    // Or "float" would quietly be a variable, and stand for any type.
    if (variable.empty() || variable.front() < 'A' || variable.front() > 'Z') {
      throw Stop(KERF_FAILED, "the type variable '" + variable +
                                  "' must begin with a capital; a fixed type is a transform::Type");
    }
  }
  TypeRule(std::string text, detail::Trait complex, detail::Trait wide)
      : text_(std::move(text)), complex_(std::move(complex)), wide_(std::move(wide)) {}

  const std::string& text() const { return text_; }
  const detail::Trait& complex() const { return complex_; }
  const detail::Trait& wide() const { return wide_; }

 private:
  std::string text_;
  detail::Trait complex_;
  detail::Trait wide_;
};

// The real type, and the complex type, of the same precision.
inline TypeRule real(const TypeRule& of) { return {"real(" + of.text() + ")", {}, of.wide()}; }
inline TypeRule complex(const TypeRule& of) {
  return {"complex(" + of.text() + ")", {true}, of.wide()};
}

// The result of mixed arithmetic: complex if either is, and double if either is.
inline TypeRule common(const TypeRule& left, const TypeRule& right) {
  return {"common(" + left.text() + ", " + right.text() + ")", left.complex() | right.complex(),
          left.wide() | right.wide()};
}

// Real or complex as `kind` is, and single or double as `precision` is.
inline TypeRule with_precision(const TypeRule& kind, const TypeRule& precision) {
  return {"with_precision(" + kind.text() + ", " + precision.text() + ")", kind.complex(),
          precision.wide()};
}

}  // namespace transform
}  // namespace sdk
}  // namespace kerf
