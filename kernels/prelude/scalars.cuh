// OpenCL C's scalar types in CUDA C++, and its rule for shifts. The files of the prelude are joined,
// this one first, in one namespace. Helpers' names begin with kerf_, to stay out of authors' way.

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef long ptrdiff_t;
typedef long intptr_t;
typedef unsigned long uintptr_t;

template <class A, class B> constexpr bool kerf_same = false;
template <class A> constexpr bool kerf_same<A, A> = true;

template <bool, class A, class B> struct kerf_choice { using type = A; };
template <class A, class B> struct kerf_choice<false, A, B> { using type = B; };
template <bool first, class A, class B> using kerf_if = typename kerf_choice<first, A, B>::type;

template <bool> struct kerf_condition {};
template <> struct kerf_condition<true> { using type = int; };
template <bool holds> using kerf_when = typename kerf_condition<holds>::type;

// A parameter of this type takes no part in deducing T.
template <class T> using kerf_just = typename kerf_choice<true, T, void>::type;

template <class T, class... Among> constexpr bool kerf_among = (kerf_same<T, Among> || ...);

struct half;
template <class T> constexpr bool kerf_is_real = kerf_among<T, half, float, double>;
template <class T> constexpr bool kerf_is_integer =
    __is_enum(T) || kerf_among<T, bool, char, signed char, uchar, short, ushort, int, uint, long,
                               ulong, long long, unsigned long long>;
template <class T> constexpr bool kerf_is_scalar = kerf_is_real<T> || kerf_is_integer<T>;

template <int bytes> using kerf_signed =
    kerf_if<bytes == 1, signed char, kerf_if<bytes == 2, short, kerf_if<bytes == 4, int, long>>>;
template <int bytes> using kerf_unsigned =
    kerf_if<bytes == 1, uchar, kerf_if<bytes == 2, ushort, kerf_if<bytes == 4, uint, ulong>>>;

template <class T> constexpr int kerf_bits = 8 * sizeof(T);
template <class T> constexpr bool kerf_is_signed() { return T(-1) < T(0); }
template <class T> constexpr T kerf_most() {
  return T(~0UL >> (64 - kerf_bits<T> + kerf_is_signed<T>()));
}
template <class T> constexpr T kerf_least() { return T(~kerf_most<T>()); }

#if __CUDACC_VER_MAJOR__ >= 12
constexpr float kerf_infinity = __builtin_bit_cast(float, 0x7f800000);
constexpr float kerf_nan = __builtin_bit_cast(float, 0x7fffffff);
#else
#define kerf_infinity (1.0f / 0.0f)
#define kerf_nan (0.0f / 0.0f)
#endif

struct half {
  ushort kerf_code;

  half() = default;
  half(double x) { asm("cvt.rn.f16.f64 %0, %1;" : "=h"(kerf_code) : "d"(x)); }
  half(float x) { asm("cvt.rn.f16.f32 %0, %1;" : "=h"(kerf_code) : "f"(x)); }
  template <class T, kerf_when<kerf_is_integer<T>> = 0> half(T x) : half(float(x)) {}

  operator float() const {
    float x;
    asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(kerf_code));
    return x;
  }
  half operator+() const { return *this; }
  half operator-() const { return -float(*this); }
};

// A half and an integer meet as halves. With a float or a double, C++'s own operators serve.
template <class A, class B> using kerf_when_halves =
    kerf_when<(kerf_same<A, half> && (kerf_same<B, half> || kerf_is_integer<B>)) ||
              (kerf_is_integer<A> && kerf_same<B, half>)>;

// A float has over twice a half's digits, so rounding twice gives what rounding once would.
#define KERF_THROUGH_FLOAT(Result, sign)                                 \
  template <class A, class B, kerf_when_halves<A, B> = 0>                \
  Result operator sign(A a, B b) { return float(half(a)) sign float(half(b)); }

#if __CUDA_ARCH__ >= 530
#define KERF_NATIVE(sign, instruction)                                                      \
  template <class A, class B, kerf_when_halves<A, B> = 0> half operator sign(A a, B b) {    \
    half result;                                                                            \
    asm(instruction " %0, %1, %2;"                                                          \
        : "=h"(result.kerf_code) : "h"(half(a).kerf_code), "h"(half(b).kerf_code));         \
    return result;                                                                          \
  }
#else
#define KERF_NATIVE(sign, instruction) KERF_THROUGH_FLOAT(half, sign)
#endif

KERF_NATIVE(+, "add.f16") KERF_NATIVE(-, "sub.f16") KERF_NATIVE(*, "mul.f16")
KERF_THROUGH_FLOAT(half, /)
KERF_THROUGH_FLOAT(bool, ==) KERF_THROUGH_FLOAT(bool, !=) KERF_THROUGH_FLOAT(bool, <)
KERF_THROUGH_FLOAT(bool, >) KERF_THROUGH_FLOAT(bool, <=) KERF_THROUGH_FLOAT(bool, >=)

#define KERF_HALF_UPDATE(sign) \
  template <class B> half& operator sign##=(half& a, B b) { return a = half(a sign b); }
KERF_HALF_UPDATE(+) KERF_HALF_UPDATE(-) KERF_HALF_UPDATE(*) KERF_HALF_UPDATE(/)

// OpenCL takes a shift's count modulo the width, where CUDA's result would be undefined. So
// `a << b` arrives here as `a << kerf_shift() << b`, and `a <<= b` as `a <<= kerf_shift() = b`.
template <class T> struct kerf_shifted { T value; };
template <class T> struct kerf_count { T value; };
struct kerf_shift {
  template <class T> constexpr kerf_count<T> operator=(T count) const { return {count}; }
};

#define KERF_SHIFT(sign)                                                                    \
  template <class T> constexpr auto operator sign(T a, kerf_shift) {                        \
    return kerf_shifted<decltype(+a)>{+a};                                                  \
  }                                                                                         \
  template <class T, class B> constexpr T operator sign(kerf_shifted<T> a, B b) {           \
    if constexpr (kerf_is_scalar<T>) return a.value sign (b & (kerf_bits<T> - 1));          \
    else return a.value sign T(b);                                                          \
  }                                                                                         \
  template <class T, class B> auto operator sign##=(T&& a, kerf_count<B> b) {               \
    return a = +a sign kerf_shift() sign b.value;                                           \
  }

KERF_SHIFT(<<) KERF_SHIFT(>>)

