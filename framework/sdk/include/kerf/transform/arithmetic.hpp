// The kernel code behind KERF_TYPE, KERF_MUL and their kin. C has no overloading, so there is a
// function for each pair of types, and a macro pastes its name together from the types' tags.
#pragma once

#include <kerf/transform/type.hpp>

#include <array>
#include <string>
#include <vector>

namespace kerf {
inline namespace sdk {
namespace transform::detail {

// A tag begins with a digit, so that no macro of an author's can replace it.
inline std::string tag(Type type) {
  return std::string(is_double(type) ? "64" : "32") + (is_complex(type) ? "c" : "r");
}

inline std::string c_name(Type type) {
  return std::string(is_double(type) ? "double" : "float") + (is_complex(type) ? "2" : "");
}

// `kerf_tr_tag_NAME` is defined for each name that the code at hand may use.
inline constexpr const char* arithmetic_macros = R"(#define kerf_tr_paste1(f, a) f##a
#define kerf_tr_paste2(f, a, b) f##a##_##b
#define kerf_tr_pick1(f, a) kerf_tr_paste1(f, a)
#define kerf_tr_pick2(f, a, b) kerf_tr_paste2(f, a, b)
#define KERF_TYPE(a) kerf_tr_pick1(kerf_tr_type_, kerf_tr_tag_##a)
#define KERF_REAL_TYPE(a) kerf_tr_pick1(kerf_tr_real_, kerf_tr_tag_##a)
#define KERF_ZERO(a) kerf_tr_pick2(kerf_tr_cast_, kerf_tr_tag_##a, 32r)(0.0f)
#define KERF_REAL(a) kerf_tr_pick1(kerf_tr_from_real_, kerf_tr_tag_##a)
#define KERF_COMPLEX(a) kerf_tr_pick1(kerf_tr_complex_, kerf_tr_tag_##a)
#define KERF_CONJ(a) kerf_tr_pick1(kerf_tr_conj_, kerf_tr_tag_##a)
#define KERF_NORM(a) kerf_tr_pick1(kerf_tr_norm_, kerf_tr_tag_##a)
#define KERF_CAST(a, b) kerf_tr_pick2(kerf_tr_cast_, kerf_tr_tag_##a, kerf_tr_tag_##b)
#define KERF_ADD(a, b) kerf_tr_pick2(kerf_tr_add_, kerf_tr_tag_##a, kerf_tr_tag_##b)
#define KERF_SUB(a, b) kerf_tr_pick2(kerf_tr_sub_, kerf_tr_tag_##a, kerf_tr_tag_##b)
#define KERF_MUL(a, b) kerf_tr_pick2(kerf_tr_mul_, kerf_tr_tag_##a, kerf_tr_tag_##b)
#define KERF_DIV(a, b) kerf_tr_pick2(kerf_tr_div_, kerf_tr_tag_##a, kerf_tr_tag_##b)
)";

inline std::string function(Type result, const std::string& name, const std::string& parameters,
                            const std::string& expression) {
  return "static inline " + c_name(result) + " kerf_tr_" + name + "(" + parameters + ") { return " +
         expression + "; }\n";
}

// `parts` is an expression, or two of them for a complex result.
inline std::string helper(Type result, const std::string& name, const std::string& parameters,
                          const std::string& parts) {
  return function(result, name, parameters,
                  is_complex(result) ? "(" + c_name(result) + ")(" + parts + ")" : parts);
}

inline std::string unary_helpers(Type type) {
  const Type part = type_with(false, is_double(type));
  const std::string x = c_name(type) + " x";
  const bool both = is_complex(type);
  return "typedef " + c_name(type) + " kerf_tr_type_" + tag(type) + ";\n" +  //
         "typedef " + c_name(part) + " kerf_tr_real_" + tag(type) + ";\n" +
         helper(type_with(true, is_double(type)), "complex_" + tag(type),
                c_name(part) + " x, " + c_name(part) + " y", "x, y") +
         helper(type, "from_real_" + tag(type), c_name(part) + " x",
                both ? "x, (" + c_name(part) + ")0" : "x") +
         helper(type, "conj_" + tag(type), x, both ? "x.x, -x.y" : "x") +
         helper(part, "norm_" + tag(type), x, both ? "x.x * x.x + x.y * x.y" : "x * x");
}

inline std::string cast_helper(Type to, Type from) {
  if (is_complex(from) && !is_complex(to)) return {};
  const std::string as = "(" + c_name(type_with(false, is_double(to))) + ")";
  std::string parts = as + (is_complex(from) ? "x.x" : "x");
  if (is_complex(to)) parts += ", " + as + (is_complex(from) ? "x.y" : "0");
  return helper(to, "cast_" + tag(to) + "_" + tag(from), c_name(from) + " x", parts);
}

// A real operand is not made complex first: the compiler may not drop the products with its zero.
inline std::string binary_helpers(Type left, Type right) {
  // The name, then the parts for: real and real, real and complex, complex and real, both complex.
  constexpr std::array<std::array<const char*, 5>, 4> operations{{
      {"add_", "x + y", "x + y.x, y.y", "x.x + y, x.y", "x.x + y.x, x.y + y.y"},
      {"sub_", "x - y", "x - y.x, -y.y", "x.x - y, x.y", "x.x - y.x, x.y - y.y"},
      {"mul_", "x * y", "x * y.x, x * y.y", "x.x * y, x.y * y",
       "x.x * y.x - x.y * y.y, x.x * y.y + x.y * y.x"},
      {"div_", "x / y", "x * y.x / (y.x * y.x + y.y * y.y), -x * y.y / (y.x * y.x + y.y * y.y)",
       "x.x / y, x.y / y",
       "(x.x * y.x + x.y * y.y) / (y.x * y.x + y.y * y.y), "
       "(x.y * y.x - x.x * y.y) / (y.x * y.x + y.y * y.y)"},
  }};
  const bool wide = is_double(left) || is_double(right);
  const Type result = type_with(is_complex(left) || is_complex(right), wide);
  const auto widened = [&](Type type) { return tag(type_with(is_complex(type), wide)); };
  const std::string tags = tag(left) + "_" + tag(right);
  const std::string parameters = c_name(left) + " x, " + c_name(right) + " y";
  const std::string in_double = widened(left) + "_" + widened(right) + "(kerf_tr_cast_" +
                                widened(left) + "_" + tag(left) + "(x), kerf_tr_cast_" +
                                widened(right) + "_" + tag(right) + "(y))";
  std::string code;
  for (const auto& forms : operations) {
    const std::string name = forms[0];
    if (is_double(left) == is_double(right)) {
      code += helper(result, name + tags, parameters,
                     forms.at(1 + (is_complex(left) ? 2 : 0) + (is_complex(right) ? 1 : 0)));
    } else {
      code += function(result, name + tags, parameters, ("kerf_tr_" + name).append(in_double));
    }
  }
  return code;
}

// Without `fp64` the word `double` does not occur, so the code builds on any device.
inline std::string arithmetic(bool fp64) {
  std::vector types{Type::float32, Type::complex64};
  if (fp64) types.insert(types.begin(), {Type::float64, Type::complex128});
  std::string code = fp64 ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "";
  code += arithmetic_macros;
  for (const Type type : types) code += unary_helpers(type);
  for (const Type to : types) {
    for (const Type from : types) code += cast_helper(to, from);
  }
  // Those of mixed precision call those of double precision, which therefore come first.
  for (const bool mixed : {false, true}) {
    for (const Type left : types) {
      for (const Type right : types) {
        if ((is_double(left) != is_double(right)) == mixed) code += binary_helpers(left, right);
      }
    }
  }
  return code;
}

}  // namespace transform::detail
}  // namespace sdk
}  // namespace kerf
