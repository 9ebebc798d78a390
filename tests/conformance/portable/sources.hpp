// The programs that define the portable subset, for the plugin that runs them and for the tests
// that only compile them.
#pragma once

#include <array>
#include <cmath>
#include <numbers>
#include <string>
#include <string_view>

#include "check.h.hpp"
#include "groups.cl.hpp"
#include "language.cl.hpp"

namespace portable {

// OpenCL C in x and y, which lie between 0 and 1, and the same on the host.
struct Formula {
  const char* text;
  double (*value)(double x, double y);
  bool quick = false;  // for floats only, and of low accuracy
};

// clang-format off
#define AS(expression, ...)                                                                 \
  Formula{#expression, []([[maybe_unused]] double x, [[maybe_unused]] double y) -> double { \
    using namespace std;                                                                    \
    using namespace std::numbers;                                                           \
    return __VA_ARGS__;                                                                     \
  }}
#define SAME(expression) AS(expression, expression)
#define QUICK(call, ...) quick(AS(native_##call, __VA_ARGS__)), quick(AS(half_##call, __VA_ARGS__))

constexpr Formula quick(Formula formula) { return {formula.text, formula.value, true}; }

// `V` is the type of x and y, `T` that of a lane, `N` as many ints, and `spare` a variable of type V.
inline const std::array formulas{
    SAME(acos(x)), SAME(acosh(1 + x)), SAME(asin(x)), SAME(asinh(x)), SAME(atan(x)), SAME(atanh(x)),
    SAME(atan2(x, y)), SAME(cbrt(x)), SAME(ceil(9 * x)), SAME(copysign(x, -y)), SAME(cos(x)),
    SAME(cosh(x)), SAME(erf(x)), SAME(erfc(x)), SAME(exp(x)), SAME(exp2(x)), SAME(expm1(x)),
    SAME(fabs(x - y)), SAME(fdim(x, y)), SAME(floor(9 * x)), SAME(fma(x, y, x)), SAME(fmax(x, y)),
    SAME(fmin(x, y)), SAME(fmod(x, y)), SAME(hypot(x, y)), SAME(ldexp(x, 3)), SAME(lgamma(x)),
    SAME(log(x)), SAME(log2(x)), SAME(log10(x)), SAME(log1p(x)), SAME(logb(x)), SAME(pow(x, y)),
    SAME(remainder(x, y)), SAME(rint(4 * x)), SAME(round(4 * x)), SAME(sin(x)), SAME(sinh(x)),
    SAME(sqrt(x)), SAME(tan(x)), SAME(tanh(x)), SAME(tgamma(x)), SAME(trunc(-9 * x)),
    AS(acospi(x), acos(x) / pi), AS(asinpi(x), asin(x) / pi), AS(atanpi(x), atan(x) / pi),
    AS(atan2pi(x, y), atan2(x, y) / pi), AS(cospi(x), cos(pi * x)), AS(sinpi(x), sin(pi * x)),
    AS(tanpi(x), tan(pi * x)), AS(exp10(x), pow(10, x)), AS(rsqrt(x), 1 / sqrt(x)),
    AS(powr(x, y), pow(x, y)), AS(pown(-x, (N)(3)), -x * x * x), AS(mad(x, y, x), x * y + x),
    AS(maxmag(-x, y), x > y ? -x : y), AS(minmag(-x, y), x < y ? -x : y),
    AS(sincos(x, &spare), sin(x)), AS(spare, cos(x)),
    AS(degrees(x), x * 180 / pi), AS(radians(x), x * pi / 180), AS(sign(x - y), x > y ? 1 : -1),
    AS(min(x, y), fmin(x, y)), AS(max(x, (T)0.5f), fmax(x, 0.5)),
    AS(clamp(x, (T)0.25f, (T)0.75f), fmin(fmax(x, 0.25), 0.75)),
    AS(mix(x, y, (T)0.25f), 0.75 * x + 0.25 * y), AS(step((T)0.5f, x), x >= 0.5),
    AS(smoothstep((T)0, (T)1, x), x * x * (3 - 2 * x)),
    AS((V)(length((T3)(3, 4, 12))) * x, 13 * x), AS((V)(distance((T2)(4, 5), (T2)(1))) * x, 5 * x),
    AS(normalize((T2)(3, 4)).y * x, 0.8 * x),
    quick(AS(fast_length((T2)(3, 4)) * fast_distance((T2)(4, 5), (T2)(1)) * x, 25 * x)),
    quick(AS(fast_normalize((T2)(3, 4)).y * x, 0.8 * x)),
    QUICK(cos(x), cos(x)), QUICK(sin(x), sin(x)), QUICK(tan(x), tan(x)), QUICK(exp(x), exp(x)),
    QUICK(exp2(x), exp2(x)), QUICK(exp10(x), pow(10, x)), QUICK(log(x), log(x)),
    QUICK(log2(x), log2(x)), QUICK(log10(x), log10(x)), QUICK(sqrt(x), sqrt(x)),
    QUICK(rsqrt(x), 1 / sqrt(x)), QUICK(recip(x), 1 / x), QUICK(divide(x, y), x / y),
    QUICK(powr(x, y), pow(x, y))};
// clang-format on

#undef AS
#undef SAME
#undef QUICK

// A kernel `maths` that works out each formula for `lane`, or for vectors of it if `width` is set.
inline std::string maths_source(const std::string& lane, const std::string& width) {
  std::string text = lane == "double" ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "";
  text += "typedef " + lane + " T; typedef " + lane + "2 T2; typedef " + lane + "3 T3; typedef " +
          lane + width + " V; typedef int" + width + " N;\n" +
          "kernel void maths(global const V* in, global V* out) {\n"
          "  const V x = in[0], y = in[1];\n"
          "  V spare;\n";
  for (const Formula& formula : formulas) {
    text += std::string("  *out++ = ") + (formula.quick && lane != "float" ? "0" : formula.text);
    text += ";\n";
  }
  return text + "}\n";
}

// Valid OpenCL C outside the subset. Each has a kernel `k` that stores 1.
struct Outsider {
  const char* name;
  const char* reason;  // a part of the message on CUDA
  const char* text;
};

inline constexpr std::array outsiders{
    Outsider{"work_dim", "source:2: get_work_dim",
             "kernel void k(global int* out) {\n  *out = get_work_dim();\n}"},
    Outsider{"async_copy", "source:3: event_t",
             "kernel void k(global int* out) {\n  local int one; one = 1;\n"
             "  event_t copied = async_work_group_copy(out, &one, 1, 0);\n"
             "  wait_group_events(1, &copied);\n}"},
    Outsider{"vector_condition", "source:2: ",
             "kernel void k(global int* out) {\n"
             "  *out = ((int2)(-1, 0) ? (int2)(1) : (int2)(2)).x;\n}"}};

}  // namespace portable
