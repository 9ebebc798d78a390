// Random inputs, a host reference with a tolerance, and rates.
#include <kerf/plugin.hpp>

constexpr const char* source = R"(
kernel void saxpy(float a, global const float* x, global const float* y, global float* out) {
  const size_t i = get_global_id(0);
  out[i] = a * x[i] + y[i];
})";

void setup_saxpy(kerf::State& state) {
  const auto n = state.param<std::size_t>("n");
  const auto xs = kerf::random<float>(n, -1, 1, /*seed=*/1);
  const auto ys = kerf::random<float>(n, -1, 1, /*seed=*/2);
  std::vector<double> expected(n);
  for (std::size_t i = 0; i < n; ++i) expected[i] = 2.5 * xs[i] + ys[i];

  auto x = state.buffer(xs);
  auto y = state.buffer(ys);
  auto out = state.output<float>(n);
  auto saxpy = state.kernel(source, "saxpy");
  state.bytes(3 * out.bytes());
  state.flops(2 * n);
  state.measure({
      .run = [&] { saxpy({.global = n}, 2.5F, x, y, out); },
      .verify = [&] { kerf::expect_near(out.read(), expected, {.absolute = 1e-6}); },
  });
}

KERF_PLUGIN(cases) { cases.add("saxpy", setup_saxpy).axis("n", {1 << 20}); }
