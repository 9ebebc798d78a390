// Transformations, shipped and home-made, on both sides of a kernel; fused and unfused.
#include <kerf/plugin.hpp>
#include <kerf/transform.hpp>

#include <iostream>

namespace tr = kerf::transform;

constexpr const char* source = R"(
kernel void multiply(KERF_SIGNATURE) {
  const size_t i = get_global_id(0);
  const KERF_TYPE(a) x = KERF_LOAD(a, i);
  KERF_STORE(c, i, KERF_MUL(a, b)(x, KERF_LOAD(b, i)));
})";

tr::Transformation at_most() {
  return {.name = "at_most",
          .inputs = {{"x", tr::real("T")}},
          .outputs = {{"y", tr::real("T")}},
          .scalars = {{"limit", tr::real("T")}},
          .code = "y = x < limit ? x : limit;"};
}

tr::Computation clipped_power(std::size_t n) {
  tr::Computation product({.name = "multiply",
                           .inputs = {{"a", n, "A"}, {"b", n, "B"}},
                           .outputs = {{"c", n, tr::common("A", "B")}},
                           .source = source});
  product.connect("a", tr::combine_complex(), {.inputs = {"a_re", "a_im"}})
      .connect("c", tr::squared_magnitude(), {.outputs = {"power"}})
      .connect("power", at_most(), {.outputs = {"clipped"}, .scalars = {"ceiling"}})
      .set_type("a_re", tr::type_of<float>)
      .set_type("b", tr::type_of<float>);
  return product;
}

void setup_power(kerf::State& state) {
  const std::size_t n = 1 << 16;
  const auto res = kerf::random<float>(n, -1, 1, /*seed=*/1);
  const auto ims = kerf::random<float>(n, -1, 1, /*seed=*/2);
  const auto bs = kerf::random<float>(n, -1, 1, /*seed=*/3);
  std::vector<double> expected(n);
  for (std::size_t i = 0; i < n; ++i) {
    expected[i] = std::min(std::norm(std::complex(res[i], ims[i]) * bs[i]), 0.5F);
  }
  auto a_re = state.buffer(res);
  auto a_im = state.buffer(ims);
  auto b = state.buffer(bs);
  auto clipped = state.output<float>(n);

  const tr::Mode mode = state.param<bool>("fused") ? tr::Mode::fused : tr::Mode::unfused;
  const tr::Plan plan = clipped_power(n).plan(mode);
  if (state.param<bool>("print")) std::cerr << tr::to_string(plan.signature) << '\n' << plan.source;
  const tr::Pipeline power(state, plan);
  state.measure({
      .run = [&] { power({.global = n}, a_re, a_im, b, clipped, 0.5F); },
      .verify = [&] { kerf::expect_near(clipped.read(), expected, {.absolute = 1e-6}); },
  });
}

KERF_PLUGIN(cases) { cases.add("power", setup_power).axis("fused", {0, 1}).axis("print", {0}); }
