// One setup for several element types.
#include <kerf/plugin.hpp>

constexpr const char* source = R"(
kernel void twice(global const T* in, global T* out) {
  out[get_global_id(0)] = 2 * in[get_global_id(0)];
})";

template <class T>
void setup_twice(kerf::State& state) {
  auto values = kerf::random<T>(1 << 20, 0, 100);
  auto in = state.buffer(values);
  auto out = state.output<T>(values.size());
  auto twice = state.kernel(source, "twice", "-DT=" + kerf::type_name<T>());
  for (T& value : values) value *= 2;
  state.measure({
      .run = [&] { twice({.global = in.size()}, in, out); },
      .verify = [&] { kerf::expect_eq(out.read(), values); },
  });
}

KERF_PLUGIN(cases) {
  cases.add("twice", kerf::Types<std::uint8_t, int, float>(),
            [&]<class T>(kerf::State& state) { setup_twice<T>(state); });
}
