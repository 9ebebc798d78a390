// OpenCL C's vectors, with its sizes and alignments. A vector's type lists its lanes' numbers, so
// that every operation is written out lane by lane and the value can stay in registers.

template <int... I> struct kerf_lanes {};
template <class T, int... I> struct kerf_vector;

template <class T> constexpr int kerf_width = 1;
template <class T, int... I> constexpr int kerf_width<kerf_vector<T, I...>> = sizeof...(I);

template <int n, int... I> struct kerf_counting : kerf_counting<n - 1, n - 1, I...> {};
template <int... I> struct kerf_counting<0, I...> {
  using lanes = kerf_lanes<I...>;
  template <class T> using of = kerf_if<sizeof...(I) == 1, T, kerf_vector<T, I...>>;
};
// T itself if n is 1.
template <class T, int n> using kerf_n = typename kerf_counting<n>::template of<T>;

// Lane i of a vector or of what a pointer points to. A scalar stands for all lanes.
template <class T> T kerf_lane(T a, int) { return a; }
template <class T, int... I> T kerf_lane(const kerf_vector<T, I...>& a, int i) { return a.kerf_at(i); }
template <class T, int... I> T* kerf_lane(kerf_vector<T, I...>* a, int i) { return &a->kerf_at(i); }
template <class T> using kerf_element = decltype(kerf_lane(T(), 0));

// A swizzle is a chain of selectors, each of which picks from the lanes that the last one left.
template <int first, int halves, int step> struct kerf_half_of {};
using kerf_lo = kerf_half_of<0, 0, 1>;
using kerf_hi = kerf_half_of<0, 1, 1>;
using kerf_even = kerf_half_of<0, 0, 2>;
using kerf_odd = kerf_half_of<1, 0, 2>;

// The lane after the last of three is their padding.
template <int... I> constexpr int kerf_nth(int n) {
  const int all[] = {I..., 3};
  return all[n];
}
template <int... I> kerf_lanes<I...> kerf_pick(kerf_lanes<I...>) { return {}; }
template <int... I, int... J, class... Rest>
auto kerf_pick(kerf_lanes<I...>, kerf_lanes<J...>, Rest... rest) {
  static_assert(((J < int(sizeof...(I))) && ...), "a swizzle names a lane that the vector lacks");
  return kerf_pick(kerf_lanes<kerf_nth<I...>(J)...>(), rest...);
}
template <int first, int step, int... I, int... J>
kerf_lanes<kerf_nth<I...>(first + step * J)...> kerf_every(kerf_lanes<I...>, kerf_lanes<J...>) {
  return {};
}
template <int... I, int first, int halves, int step, class... Rest>
auto kerf_pick(kerf_lanes<I...> from, kerf_half_of<first, halves, step>, Rest... rest) {
  constexpr int n = (sizeof...(I) + 1) / 2;
  using lanes = typename kerf_counting<n>::lanes;
  return kerf_pick(kerf_every<first + halves * n, step>(from, lanes()), rest...);
}

#define KERF_EACH_UPDATE(DO) DO(+) DO(-) DO(*) DO(/) DO(%) DO(&) DO(|) DO(^)

// Several lanes that are being assigned to. It holds their value too, for `+=` and its like.
template <class T, int... J> struct kerf_part : kerf_n<T, sizeof...(J)> {
  using value = kerf_n<T, sizeof...(J)>;
  T* whole;

  explicit kerf_part(T* lanes) : value(lanes[J]...), whole(lanes) {}
  value operator=(value from) {
    int next = 0;
    ((whole[J] = from.kerf_at(next++)), ...);
    return from;
  }
  value operator=(const kerf_part& from) { return *this = value(from); }
#define KERF_UPDATE(sign) value operator sign##=(value b) { return *this = *this sign b; }
  KERF_EACH_UPDATE(KERF_UPDATE)
#undef KERF_UPDATE
  value operator++(int) { return *this += 1, *this; }
  value operator--(int) { return *this -= 1, *this; }
};

template <class T, int n> struct alignas(n * sizeof(T)) kerf_storage { T x, y, z, w, kerf_rest[n - 4]; };
template <class T> struct alignas(2 * sizeof(T)) kerf_storage<T, 2> { T x, y; };
template <class T> struct alignas(4 * sizeof(T)) kerf_storage<T, 3> { T x, y, z, kerf_padding; };
template <class T> struct alignas(4 * sizeof(T)) kerf_storage<T, 4> { T x, y, z, w; };

template <class T, int... I> struct kerf_vector : kerf_storage<T, sizeof...(I)> {
  using kerf_base = kerf_storage<T, sizeof...(I)>;
  using kerf_mask = kerf_vector<kerf_signed<sizeof(T)>, I...>;
  static constexpr int kerf_size = sizeof...(I);

  kerf_vector() = default;
  template <class A, kerf_when<kerf_is_scalar<A>> = 0>
  constexpr kerf_vector(A a) : kerf_base{(void(I), T(a))...} {}
  template <class... A, kerf_when<sizeof...(A) == kerf_size && (kerf_is_scalar<A> && ...)> = 0>
  constexpr kerf_vector(A... a) : kerf_base{T(a)...} {}
  template <class... A, kerf_when<(sizeof...(A) > 1 && sizeof...(A) < kerf_size &&
                                   (0 + ... + kerf_width<A>) == kerf_size)> = 0>
  kerf_vector(A... a) : kerf_base{} {
    int next = 0;
    (kerf_put(next, a), ...);
  }

  T& kerf_at(int i) { return reinterpret_cast<T*>(this)[i]; }
  const T& kerf_at(int i) const { return reinterpret_cast<const T*>(this)[i]; }

  template <class A> void kerf_put(int& next, A a) { kerf_at(next++) = T(a); }
  template <int... J> void kerf_put(int& next, kerf_vector<T, J...> a) {
    ((kerf_at(next++) = a.kerf_at(J)), ...);
  }

  // The value is const, so that a write which the translation missed cannot compile.
  template <int... J> const kerf_n<T, sizeof...(J)> kerf_get(kerf_lanes<J...>) const {
    return kerf_n<T, sizeof...(J)>(kerf_at(J)...);
  }
  template <int j> T& kerf_get(kerf_lanes<j>) { return kerf_at(j); }
  template <int... J> auto kerf_set(kerf_lanes<J...>) { return kerf_part<T, J...>(&kerf_at(0)); }
  template <int j> T& kerf_set(kerf_lanes<j>) { return kerf_at(j); }

  template <class... S> decltype(auto) kerf_read(S... steps) const {
    return kerf_get(kerf_pick(kerf_lanes<I...>(), steps...));
  }
  template <class... S> decltype(auto) kerf_read(S... steps) {
    return kerf_get(kerf_pick(kerf_lanes<I...>(), steps...));
  }
  template <class... S> decltype(auto) kerf_write(S... steps) const { return kerf_read(steps...); }
  template <class... S> decltype(auto) kerf_write(S... steps) {
    return kerf_set(kerf_pick(kerf_lanes<I...>(), steps...));
  }

#define KERF_ARITHMETIC(sign)                                          \
  friend kerf_vector operator sign(kerf_vector a, kerf_vector b) {     \
    return {T(a.kerf_at(I) sign b.kerf_at(I))...};                     \
  }                                                                    \
  kerf_vector& operator sign##=(kerf_vector b) { return *this = *this sign b; }
  KERF_EACH_UPDATE(KERF_ARITHMETIC)

#define KERF_VECTOR_SHIFT(sign)                                                \
  friend kerf_vector operator sign(kerf_vector a, kerf_vector b) {             \
    return {T(a.kerf_at(I) sign (b.kerf_at(I) & (kerf_bits<T> - 1)))...};      \
  }
  KERF_VECTOR_SHIFT(<<) KERF_VECTOR_SHIFT(>>)

#define KERF_RELATION(sign)                                            \
  friend kerf_mask operator sign(kerf_vector a, kerf_vector b) {       \
    return {-int(a.kerf_at(I) sign b.kerf_at(I))...};                  \
  }
  KERF_RELATION(==) KERF_RELATION(!=) KERF_RELATION(<) KERF_RELATION(>)
  KERF_RELATION(<=) KERF_RELATION(>=) KERF_RELATION(&&) KERF_RELATION(||)

  kerf_vector operator+() const { return *this; }
  kerf_vector operator-() const { return {T(-kerf_at(I))...}; }
  kerf_vector operator~() const { return {T(~kerf_at(I))...}; }
  kerf_mask operator!() const { return *this == 0; }
  kerf_vector& operator++() { return *this += 1; }
  kerf_vector& operator--() { return *this -= 1; }
  kerf_vector operator++(int) { const kerf_vector old = *this; return ++*this, old; }
  kerf_vector operator--(int) { const kerf_vector old = *this; return --*this, old; }
};

#define KERF_VECTORS(name, T)                                  \
  typedef kerf_vector<T, 0, 1> name##2;                        \
  typedef kerf_vector<T, 0, 1, 2> name##3;                     \
  typedef kerf_vector<T, 0, 1, 2, 3> name##4;                  \
  typedef kerf_vector<T, 0, 1, 2, 3, 4, 5, 6, 7> name##8;      \
  typedef kerf_vector<T, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15> name##16;
KERF_VECTORS(char, signed char) KERF_VECTORS(uchar, uchar) KERF_VECTORS(short, short)
KERF_VECTORS(ushort, ushort) KERF_VECTORS(int, int) KERF_VECTORS(uint, uint)
KERF_VECTORS(long, long) KERF_VECTORS(ulong, ulong) KERF_VECTORS(half, half)
KERF_VECTORS(float, float) KERF_VECTORS(double, double)

// A vector or scalar of `V`, whose lane i is lane(i).
template <class V, class F, int... I> V kerf_gather(F lane, kerf_lanes<I...>) { return V(lane(I)...); }
template <class V, class F> V kerf_gather(F lane) {
  return kerf_gather<V>(lane, typename kerf_counting<kerf_width<V>>::lanes());
}

// Calls step(i) for each lane of `V`.
template <class F, int... I> void kerf_each(F step, kerf_lanes<I...>) { (step(I), ...); }
template <class V, class F> void kerf_each(F step) {
  kerf_each(step, typename kerf_counting<kerf_width<V>>::lanes());
}

