// OpenCL C's mathematical, common and geometric functions. Halves are computed as floats.

template <class T> using kerf_real = kerf_if<kerf_is_real<T>, T, float>;

#define KERF_REAL(name, parameters, ...) KERF_FUNCTION(kerf_real<T>, name, parameters, __VA_ARGS__)
#define KERF_ONE(name) KERF_REAL(name, (R x), ::name(x))
#define KERF_TWO(name) KERF_REAL(name, (R x, R y), ::name(x, y))

KERF_ONE(acos) KERF_ONE(acosh) KERF_ONE(asin) KERF_ONE(asinh) KERF_ONE(atan) KERF_ONE(atanh)
KERF_ONE(cbrt) KERF_ONE(ceil) KERF_ONE(cos) KERF_ONE(cosh) KERF_ONE(cospi) KERF_ONE(erf)
KERF_ONE(erfc) KERF_ONE(exp) KERF_ONE(exp2) KERF_ONE(exp10) KERF_ONE(expm1) KERF_ONE(fabs)
KERF_ONE(floor) KERF_ONE(lgamma) KERF_ONE(log) KERF_ONE(log2) KERF_ONE(log10) KERF_ONE(log1p)
KERF_ONE(logb) KERF_ONE(rint) KERF_ONE(round) KERF_ONE(rsqrt) KERF_ONE(sin) KERF_ONE(sinh)
KERF_ONE(sinpi) KERF_ONE(sqrt) KERF_ONE(tan) KERF_ONE(tanh) KERF_ONE(tgamma) KERF_ONE(trunc)
KERF_TWO(atan2) KERF_TWO(copysign) KERF_TWO(fdim) KERF_TWO(fmax) KERF_TWO(fmin) KERF_TWO(fmod)
KERF_TWO(hypot) KERF_TWO(pow) KERF_TWO(remainder)

#define KERF_PI 3.14159265358979323846
KERF_REAL(acospi, (R x), ::acos(x) / R(KERF_PI))
KERF_REAL(asinpi, (R x), ::asin(x) / R(KERF_PI))
KERF_REAL(atanpi, (R x), ::atan(x) / R(KERF_PI))
KERF_REAL(atan2pi, (R y, R x), ::atan2(y, x) / R(KERF_PI))
KERF_REAL(tanpi, (R x), ::sinpi(x) / ::cospi(x))
KERF_REAL(degrees, (R x), x * R(180 / KERF_PI))
KERF_REAL(radians, (R x), x * R(KERF_PI / 180))

template <class R> R kerf_fma(R x, R y, R z) { return ::fma(x, y, z); }
inline half kerf_fma(half x, half y, half z) {
#if __CUDA_ARCH__ >= 530
  asm("fma.rn.f16 %0, %1, %2, %0;" : "+h"(z.kerf_code) : "h"(x.kerf_code), "h"(y.kerf_code));
  return z;
#else
  return ::fma(double(x), double(y), double(z));
#endif
}
KERF_REAL(fma, (kerf_real<T> x, kerf_real<T> y, kerf_real<T> z), kerf_fma(x, y, z))
template <class... A> auto mad(A... a) { return fma(a...); }

// OpenCL's powr is exp(y log x) at the edges, where pow has values of its own.
template <class R> R kerf_powr(R x, R y) {
  const R exponent = y * ::log(x);
  return exponent != exponent ? exponent : ::pow(::fabs(x), y);
}
KERF_REAL(powr, (R x, R y), kerf_powr(x, y))
KERF_REAL(pown, (R x, int n), ::copysign(::pow(::fabs(x), R(n)), n % 2 == 0 ? R(1) : x))
KERF_REAL(ldexp, (R x, int n), ::ldexp(x, n))
KERF_FUNCTION(int, ilogb, (R x), x != x ? kerf_most<int>() : ::ilogb(x))
KERF_REAL(maxmag, (R x, R y), ::fabs(x) > ::fabs(y) ? x : ::fabs(y) > ::fabs(x) ? y : ::fmax(x, y))
KERF_REAL(minmag, (R x, R y), ::fabs(x) < ::fabs(y) ? x : ::fabs(y) < ::fabs(x) ? y : ::fmin(x, y))

template <class T> T kerf_nextafter(T x, T y) {
  static_assert(!kerf_same<T, half>, "nextafter takes no halves");
  return ::nextafter(x, y);
}
KERF_REAL(nextafter, (T x, T y), kerf_nextafter(x, y))

template <class R, class T> R kerf_sincos(R x, T* cosine) {
  R s, c;
  ::sincos(x, &s, &c);
  *cosine = c;
  return s;
}
template <class R, class T> R kerf_fract(R x, T* whole) {
  *whole = ::floor(x);
  const R below_one = sizeof(T) == 2 ? 1 - 0x1p-11 : sizeof(T) == 4 ? 1 - 0x1p-24 : 1 - 0x1p-53;
  return x != x || x == 0 ? x : ::isinf(x) ? ::copysign(R(0), x) : ::fmin(x - ::floor(x), below_one);
}
KERF_REAL(sincos, (R x, T* cosine), kerf_sincos(x, cosine))
KERF_REAL(fract, (R x, T* whole), kerf_fract(x, whole))
KERF_REAL(modf, (R x, T* whole),
          *whole = ::trunc(x), ::copysign(::isinf(x) ? R(0) : x - ::trunc(x), x))
KERF_REAL(frexp, (R x, int* exponent), ::frexp(x, exponent))

template <class R> R kerf_smooth(R t) { return t * t * (3 - 2 * t); }
KERF_REAL(mix, (R x, R y, R share), x + (y - x) * share)
KERF_REAL(step, (R edge, R x), x < edge ? R(0) : R(1))
KERF_REAL(smoothstep, (R low, R high, R x), kerf_smooth(clamp((x - low) / (high - low), R(0), R(1))))
KERF_REAL(sign, (R x), x > 0 ? R(1) : x < 0 ? R(-1) : x == 0 ? x : R(0))

// The half_ functions promise an accuracy over a range that the hardware's shortcuts do not keep.
#define KERF_NATIVE_MATHS(name, parameters, quick, careful)     \
  KERF_FUNCTION(float, native_##name, parameters, quick)        \
  KERF_FUNCTION(float, half_##name, parameters, careful)
#define KERF_NATIVE_ONE(name, quick) KERF_NATIVE_MATHS(name, (float x), quick(x), ::name(x))

inline float kerf_quick_sqrt(float x) {
  asm("sqrt.approx.f32 %0, %0;" : "+f"(x));
  return x;
}
KERF_NATIVE_ONE(cos, __cosf) KERF_NATIVE_ONE(sin, __sinf) KERF_NATIVE_ONE(tan, __tanf)
KERF_NATIVE_ONE(exp, __expf) KERF_NATIVE_ONE(exp2, exp2f) KERF_NATIVE_ONE(exp10, __exp10f)
KERF_NATIVE_ONE(log, __logf) KERF_NATIVE_ONE(log2, __log2f) KERF_NATIVE_ONE(log10, __log10f)
KERF_NATIVE_ONE(sqrt, kerf_quick_sqrt) KERF_NATIVE_ONE(rsqrt, rsqrtf)
KERF_NATIVE_MATHS(recip, (float x), __fdividef(1, x), 1 / x)
KERF_NATIVE_MATHS(divide, (float x, float y), __fdividef(x, y), x / y)
KERF_NATIVE_MATHS(powr, (float x, float y), __powf(x, y), kerf_powr(x, y))

template <class A, class B> auto dot(A a, B b) {
  using V = decltype(kerf_meet(a, b));
  kerf_element<V> sum = kerf_lane(a, 0) * kerf_lane(b, 0);
  kerf_each<V>([&](int i) { if (i > 0) sum += kerf_lane(a, i) * kerf_lane(b, i); });
  return sum;
}

template <class V> V cross(V a, V b) {
  V result = 0;
  result.x = a.y * b.z - a.z * b.y;
  result.y = a.z * b.x - a.x * b.z;
  result.z = a.x * b.y - a.y * b.x;
  return result;
}

// Unlike the root of a sum of squares, these do not overflow on the way.
template <class V> kerf_element<V> length(V a) {
  using R = kerf_if<kerf_same<kerf_element<V>, double>, double, float>;
  const auto at = [&](int i) { return i < kerf_width<V> ? R(kerf_lane(a, i)) : R(0); };
  if constexpr (kerf_width<V> <= 2) return ::hypot(at(0), at(1));
  else if constexpr (kerf_same<R, float>) return norm4df(at(0), at(1), at(2), at(3));
  else return norm4d(at(0), at(1), at(2), at(3));
}
template <class A, class B> auto distance(A a, B b) { return length(a - b); }
template <class V> V normalize(V a) {
  using T = kerf_element<V>;
  T size = length(a);
  if (isinf(size)) {
    bool infinite = false;
    kerf_each<V>([&](int i) { infinite |= isinf(kerf_lane(a, i)); });
    a = kerf_gather<V>([&](int i) {
      const T x = kerf_lane(a, i);
      return infinite ? copysign(T(isinf(x)), x) : T(x / 4);
    });
    size = length(a);
  }
  return size == 0 ? a : V(a / size);
}

template <class V> float fast_length(V a) { return native_sqrt(dot(a, a)); }
template <class A, class B> float fast_distance(A a, B b) { return fast_length(a - b); }
template <class V> V fast_normalize(V a) { return dot(a, a) == 0 ? a : a * rsqrtf(dot(a, a)); }

