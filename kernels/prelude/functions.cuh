// How a built-in function is applied lane by lane, and the integer and relational functions.

// The type that OpenCL's overloads would settle on: a vector's if there is one. Pointers are outputs.
template <class A> auto kerf_meet(A a) { return kerf_if<kerf_same<A, bool> || __is_enum(A), int, A>(a); }
template <class A, class B> auto kerf_meet(A a, B*) { return a; }
template <class A, class B, class... Rest> auto kerf_meet(A a, B b, Rest... rest) {
  if constexpr (kerf_width<A> > 1 || kerf_same<A, B>) return kerf_meet(a, rest...);
  else if constexpr (kerf_width<B> > 1) return kerf_meet(b, rest...);
  else return kerf_meet(a + b, rest...);
}

// Truth is 1 in a scalar, and all ones in a lane of a vector.
template <class F, class... A> auto kerf_apply(A... a) {
  using V = decltype(kerf_meet(a...));
  using T = kerf_element<V>;
  constexpr int n = kerf_width<V>;
  const auto lane = [&](int i) { return F::template of<T>(kerf_lane(a, i)...); };
  using Result = decltype(lane(0));
  if constexpr (!kerf_same<Result, bool>) return kerf_gather<kerf_n<Result, n>>(lane);
  else if constexpr (n == 1) return int(lane(0));
  else return -kerf_gather<kerf_n<kerf_signed<sizeof(T)>, n>>(lane);
}

// T is the type of a lane, U the unsigned integer of its size, and R the real type to compute in.
#define KERF_FUNCTION(Result, name, parameters, ...)                                        \
  struct kerf_lane_##name {                                                                 \
    template <class T, class U = kerf_unsigned<sizeof(T)>,                                  \
              class R = kerf_if<kerf_same<T, double>, double, float>>                       \
    static Result of parameters { return __VA_ARGS__; }                                     \
  };                                                                                        \
  template <class... A> auto name(A... a) { return kerf_apply<kerf_lane_##name>(a...); }

template <class T> T kerf_min(T x, T y) {
  if constexpr (kerf_among<T, float, double>) return ::fmin(x, y);
  else return y < x ? y : x;
}
template <class T> T kerf_max(T x, T y) {
  if constexpr (kerf_among<T, float, double>) return ::fmax(x, y);
  else return x < y ? y : x;
}
KERF_FUNCTION(T, min, (T x, T y), kerf_min(x, y))
KERF_FUNCTION(T, max, (T x, T y), kerf_max(x, y))
KERF_FUNCTION(T, clamp, (T x, T low, T high), kerf_min(kerf_max(x, low), high))

template <class T> T kerf_mul_hi(T x, T y) {
  constexpr bool is_signed = kerf_is_signed<T>();
  if constexpr (sizeof(T) == 8) return is_signed ? __mul64hi(x, y) : __umul64hi(x, y);
  else if constexpr (sizeof(T) == 4) return is_signed ? __mulhi(x, y) : __umulhi(x, y);
  else return (long(x) * long(y)) >> kerf_bits<T>;
}
template <class U> int kerf_popcount(U x) { return sizeof(U) == 8 ? __popcll(x) : __popc(x); }

KERF_FUNCTION(U, abs, (T x), x > 0 ? U(x | 0) : U(0) - U(x))
KERF_FUNCTION(U, abs_diff, (T x, T y), x > y ? U(x) - U(y) : U(y) - U(x))
KERF_FUNCTION(T, add_sat, (T x, T y),
              y > 0 ? (x > kerf_most<T>() - y ? kerf_most<T>() : x + y)
                    : (x < kerf_least<T>() - y ? kerf_least<T>() : x + y))
KERF_FUNCTION(T, sub_sat, (T x, T y),
              y > 0 ? (x < kerf_least<T>() + y ? kerf_least<T>() : x - y)
                    : (x > kerf_most<T>() + y ? kerf_most<T>() : x - y))
KERF_FUNCTION(T, hadd, (T x, T y), (x >> 1) + (y >> 1) + (x & y & 1))
KERF_FUNCTION(T, rhadd, (T x, T y), (x >> 1) + (y >> 1) + ((x | y) & 1))
KERF_FUNCTION(T, mul_hi, (T x, T y), kerf_mul_hi(x, y))
KERF_FUNCTION(T, mad_hi, (T x, T y, T z), U(kerf_mul_hi(x, y)) + U(z))
KERF_FUNCTION(T, mul24, (T x, T y), U(x) * U(y))
KERF_FUNCTION(T, mad24, (T x, T y, T z), U(x) * U(y) + U(z))
KERF_FUNCTION(T, popcount, (T x), kerf_popcount(U(x)))
KERF_FUNCTION(T, clz, (T x), sizeof(T) == 8 ? __clzll(x) : __clz(U(x)) - (32 - kerf_bits<T>))
KERF_FUNCTION(T, ctz, (T x), kerf_popcount(U(~U(x) & (U(x) - 1))))
KERF_FUNCTION(T, rotate, (T x, T n),
              U(x) << (n & (kerf_bits<T> - 1)) | U(x) >> ((0 - U(n)) & (kerf_bits<T> - 1)))

template <class High, class Low> auto upsample(High high, Low low) {
  using T = kerf_element<High>;
  using Wide = kerf_if<kerf_is_signed<T>(), kerf_signed<2 * sizeof(T)>, kerf_unsigned<2 * sizeof(T)>>;
  static_assert(sizeof(High) == sizeof(Low), "upsample takes two values of one size");
  return kerf_gather<kerf_n<Wide, kerf_width<High>>>(
      [&](int i) { return ulong(kerf_lane(high, i)) << kerf_bits<T> | kerf_lane(low, i); });
}

KERF_FUNCTION(bool, isequal, (R x, R y), x == y)
KERF_FUNCTION(bool, isnotequal, (R x, R y), x != y)
KERF_FUNCTION(bool, isgreater, (R x, R y), x > y)
KERF_FUNCTION(bool, isgreaterequal, (R x, R y), x >= y)
KERF_FUNCTION(bool, isless, (R x, R y), x < y)
KERF_FUNCTION(bool, islessequal, (R x, R y), x <= y)
KERF_FUNCTION(bool, islessgreater, (R x, R y), x < y || x > y)
KERF_FUNCTION(bool, isordered, (R x, R y), x == x && y == y)
KERF_FUNCTION(bool, isunordered, (R x, R y), x != x || y != y)
KERF_FUNCTION(bool, isfinite, (R x), ::isfinite(x))
KERF_FUNCTION(bool, isinf, (R x), ::isinf(x))
KERF_FUNCTION(bool, isnan, (R x), ::isnan(x))
KERF_FUNCTION(bool, isnormal, (R x),
              ::isfinite(x) && ::fabs(x) >= R(sizeof(T) == 2 ? 0x1p-14 : sizeof(T) == 4 ? 0x1p-126 : 0x1p-1022))
KERF_FUNCTION(bool, signbit, (R x), ::signbit(x))

template <class T> bool kerf_top_bit(T x) { return kerf_signed<sizeof(T)>(x) < 0; }

template <class V> int any(V x) {
  bool found = false;
  kerf_each<V>([&](int i) { found |= kerf_top_bit(kerf_lane(x, i)); });
  return found;
}
template <class V> int all(V x) { return !any(~x); }

KERF_FUNCTION(T, bitselect, (T x, T y, T which),
              kerf_as<T>(U((kerf_as<U>(x) & ~kerf_as<U>(which)) | (kerf_as<U>(y) & kerf_as<U>(which)))))

// A scalar condition is tested whole, and a lane by its top bit.
template <class A, class B, class C> auto select(A no, B yes, C which) {
  using Value = decltype(kerf_meet(no, yes));
  constexpr int n = kerf_width<Value> > 1 ? kerf_width<Value> : kerf_width<C>;
  using T = kerf_element<Value>;
  static_assert(n == kerf_width<C>, "select takes a condition for each lane");
  return kerf_gather<kerf_n<T, n>>([&](int i) {
    const auto lane = kerf_lane(which, i);
    return (n == 1 ? lane != 0 : kerf_top_bit(lane)) ? T(kerf_lane(yes, i)) : T(kerf_lane(no, i));
  });
}

