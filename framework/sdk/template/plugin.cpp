// A plugin for kerf: one case, checked against the host.
#include <kerf/plugin.hpp>

#include "kernel.cl.hpp"

// Called once a launch, untimed.
void setup_scale(kerf::State& state) {
  const auto n = state.param<std::size_t>("n");
  const auto values = kerf::random<float>(n, -1, 1, /*seed=*/1);
  std::vector<float> expected = values;
  for (float& value : expected) value *= 3;

  auto in = state.buffer(values);
  auto out = state.output<float>(n);
  auto scale = state.kernel(embedded::kernel_cl, "scale");
  state.bytes(in.bytes() + out.bytes());
  state.measure({
      // If the kernel changes what it also reads, restore that in a `.reset` before this.
      .run = [&] { scale({.global = n}, 3.0F, in, out); },
      .verify = [&] { kerf::expect_near(out.read(), expected, {.relative = 1e-6}); },
  });
}

KERF_PLUGIN(cases) {
  // One case for each value of the axis.
  cases.add("my_kernels/scale", setup_scale).axis("n", {1 << 20});
}
