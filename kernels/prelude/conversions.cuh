// What as_T, convert_T, vload and vstore become. A rounding mode is the last letter of its suffix,
// or 'd' where there is none.

template <class To, class From> To kerf_as(From from) {
  static_assert(sizeof(To) == sizeof(From), "as_type takes a value of the same size");
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

#define KERF_DIRECTED(To, From, intrinsic)                                                  \
  template <char mode> To kerf_directed(To*, From x) {                                      \
    return mode == 'z' ? intrinsic##_rz(x) : mode == 'p' ? intrinsic##_ru(x) : intrinsic##_rd(x); \
  }
KERF_DIRECTED(float, double, __double2float)
KERF_DIRECTED(float, long, __ll2float) KERF_DIRECTED(float, ulong, __ull2float)
KERF_DIRECTED(double, long, __ll2double) KERF_DIRECTED(double, ulong, __ull2double)

template <char mode> half kerf_directed(half*, double x) {
  half to;
  if (mode == 'z') asm("cvt.rz.f16.f64 %0, %1;" : "=h"(to.kerf_code) : "d"(x));
  if (mode == 'p') asm("cvt.rp.f16.f64 %0, %1;" : "=h"(to.kerf_code) : "d"(x));
  if (mode == 'n') asm("cvt.rm.f16.f64 %0, %1;" : "=h"(to.kerf_code) : "d"(x));
  return to;
}

template <class To, char mode, class From> To kerf_to_real(From x) {
  if constexpr (mode == 'd' || mode == 'e' || (kerf_is_real<From> && sizeof(From) <= sizeof(To))) {
    return To(x);
  } else {
    using Wide = kerf_if<kerf_is_real<From>, double, kerf_if<kerf_same<From, ulong>, ulong, long>>;
    return kerf_directed<mode>(static_cast<To*>(nullptr), Wide(x));
  }
}

template <class To, bool saturates, char mode, class From> To kerf_to_integer(From from) {
  if constexpr (kerf_is_real<From>) {
    using Real = kerf_if<kerf_same<From, double>, double, float>;
    Real x = from;
    x = mode == 'e' ? ::rint(x) : mode == 'p' ? ::ceil(x) : mode == 'n' ? ::floor(x) : x;
    if (saturates && x != x) return 0;
    if (saturates && x <= Real(kerf_least<To>())) return kerf_least<To>();
    return saturates && x >= Real(kerf_most<To>()) ? kerf_most<To>() : To(x);
  } else {
    if (saturates && from < From(1)) return long(from) < long(kerf_least<To>()) ? kerf_least<To>() : To(from);
    return saturates && ulong(from) > ulong(kerf_most<To>()) ? kerf_most<To>() : To(from);
  }
}

template <class To, bool saturates, char mode, class From> To kerf_convert(From from) {
  static_assert(kerf_width<To> == kerf_width<From>, "convert_type takes as many lanes as it gives");
  using T = kerf_element<To>;
  return kerf_gather<To>([&](int i) {
    if constexpr (kerf_is_real<T>) return kerf_to_real<T, mode>(kerf_lane(from, i));
    else return kerf_to_integer<T, saturates, mode>(kerf_lane(from, i));
  });
}

template <int n, int stride = n, class T> kerf_n<T, n> kerf_load(size_t offset, const T* from) {
  return kerf_gather<kerf_n<T, n>>([&](int i) { return from[offset * stride + i]; });
}

template <int n, int stride = n, class T>
void kerf_store(kerf_just<kerf_n<T, n>> value, size_t offset, T* to) {
  kerf_each<kerf_n<T, n>>([&](int i) { to[offset * stride + i] = kerf_lane(value, i); });
}

template <int n, int stride, char mode> auto kerf_load_half(size_t offset, const half* from) {
  return kerf_convert<kerf_n<float, n>, false, mode>(kerf_load<n, stride>(offset, from));
}

template <int n, int stride, char mode, class V>
void kerf_store_half(V value, size_t offset, half* to) {
  kerf_store<n, stride>(kerf_convert<kerf_n<half, n>, false, mode>(value), offset, to);
}

