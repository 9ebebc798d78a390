// What a transformation consists of, and those that come with kerf.
#pragma once

#include <kerf/transform/type.hpp>

#include <array>
#include <charconv>
#include <cmath>
#include <complex>
#include <string>
#include <vector>

namespace kerf {
inline namespace sdk {
namespace transform {

struct Port {
  std::string name;
  TypeRule type = "T";
};

// `code` handles one element. Each port is a variable in it, and it assigns to every output.
struct Transformation {
  std::string name;
  std::vector<Port> inputs{};
  std::vector<Port> outputs{};
  std::vector<Port> scalars{};
  std::string code{};
};

inline Transformation combine_complex() {
  return {.name = "combine_complex",
          .inputs = {{"re", real("T")}, {"im", real("T")}},
          .outputs = {{"out", complex("T")}},
          .code = "out = KERF_COMPLEX(out)(re, im);"};
}

inline Transformation split_complex() {
  return {.name = "split_complex",
          .inputs = {{"in", complex("T")}},
          .outputs = {{"re", real("T")}, {"im", real("T")}},
          .code = "re = in.x; im = in.y;"};
}

// T is the input's type. A complex or double factor widens the result.
inline Transformation scale(const TypeRule& factor = real("T")) {
  return {.name = "scale",
          .inputs = {{"in"}},
          .outputs = {{"out", common("T", factor)}},
          .scalars = {{"factor", factor}},
          .code = "out = KERF_MUL(in, factor)(in, factor);"};
}

inline Transformation add(const TypeRule& term = real("T")) {
  return {.name = "add",
          .inputs = {{"in"}},
          .outputs = {{"out", common("T", term)}},
          .scalars = {{"term", term}},
          .code = "out = KERF_ADD(in, term)(in, term);"};
}

inline Transformation divide(const TypeRule& divisor = real("T")) {
  return {.name = "divide",
          .inputs = {{"in"}},
          .outputs = {{"out", common("T", divisor)}},
          .scalars = {{"divisor", divisor}},
          .code = "out = KERF_DIV(in, divisor)(in, divisor);"};
}

// In place of an input: every element is the scalar.
inline Transformation broadcast() {
  return {
      .name = "broadcast", .outputs = {{"out"}}, .scalars = {{"value"}}, .code = "out = value;"};
}

// In place of an output, which is then stored nowhere.
inline Transformation ignore() { return {.name = "ignore", .inputs = {{"in"}}}; }

namespace detail {

inline std::string literal(double value) {
  if (!std::isfinite(value)) throw Stop(KERF_FAILED, "a transformation's constant must be finite");
  std::array<char, 32> digits{};
  std::to_chars(digits.data(), &digits.back(), value, std::chars_format::scientific);
  return "(KERF_REAL_TYPE(out))" + std::string(digits.data());
}

// A constant takes the precision of `out`, and makes it complex if it has an imaginary part.
inline Transformation with_constant(const std::string& name, std::complex<double> value,
                                    const std::string& expression) {
  const bool is_real = value.imag() == 0;
  const std::string constant =
      is_real ? "KERF_REAL(out)(" + literal(value.real()) + ")"
              : "KERF_COMPLEX(out)(" + literal(value.real()) + ", " + literal(value.imag()) + ")";
  return {.name = name,
          .inputs = {{"in"}},
          .outputs = {{"out", is_real ? "T" : complex("T")}},
          .code = "const KERF_TYPE(out) value = " + constant + "; out = " + expression + ";"};
}

}  // namespace detail

inline Transformation add_constant(std::complex<double> term) {
  return detail::with_constant("add_constant", term, "KERF_ADD(in, out)(in, value)");
}

inline Transformation divide_constant(std::complex<double> divisor) {
  if (divisor == 0.0) throw Stop(KERF_FAILED, "divide_constant cannot divide by 0");
  return detail::with_constant("divide_constant", divisor,
                               divisor.imag() == 0 ? "in / " + detail::literal(divisor.real())
                                                   : "KERF_DIV(in, out)(in, value)");
}

inline Transformation broadcast_constant(std::complex<double> value) {
  Transformation made = detail::with_constant("broadcast_constant", value, "value");
  made.inputs.clear();
  return made;
}

// Between precisions, and from real to complex. It never drops an imaginary part.
inline Transformation cast() {
  return {.name = "cast",
          .inputs = {{"in", "From"}},
          .outputs = {{"out", with_precision(common("From", "To"), "To")}},
          .code = "out = KERF_CAST(out, in)(in);"};
}

inline Transformation conjugate() {
  return {.name = "conjugate",
          .inputs = {{"in", complex("T")}},
          .outputs = {{"out", complex("T")}},
          .code = "out = KERF_CONJ(in)(in);"};
}

inline Transformation squared_magnitude() {
  return {.name = "squared_magnitude",
          .inputs = {{"in"}},
          .outputs = {{"out", real("T")}},
          .code = "out = KERF_NORM(in)(in);"};
}

}  // namespace transform
}  // namespace sdk
}  // namespace kerf
