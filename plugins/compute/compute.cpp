// compute/: fused multiply-add throughput.
#include <kerf/periodic.hpp>
#include <kerf/plugin.hpp>

#include <cmath>
#include <limits>

#include "common.hpp"
#include "compute.cl.hpp"
#include "compute.comp.hpp"

namespace {

using namespace built_in;

constexpr int chains = 16;  // as in the kernel
constexpr int steps = 512;

template <class Real>
void measure_fma(kerf::State& state) {
  // Near enough to 1 that the chains are far from their limit, so one step more or less shows.
  constexpr Real scale = 1 - Real{1} / 1024;
  constexpr Real shift = Real{1} / 16;
  const std::uint32_t threads = count_param(state, "threads");
  auto out = state.output<Real>(threads);
  const auto starts = kerf::random<Real>(std::min<std::size_t>(threads, kerf::prime_period), 0, 1);
  const double decay = std::pow(double{scale}, steps);
  const double limit = double{shift} / (1 - double{scale});
  std::vector<double> expected;
  expected.reserve(starts.size());
  for (const double start : starts) {
    expected.push_back(chains * (limit + (start + (chains - 1) / 2.0 - limit) * decay));
  }
  const kerf::Tolerance tolerance{.relative = steps * double{std::numeric_limits<Real>::epsilon()}};
  auto in = kerf::periodic_buffer(state, starts, threads);
  auto fma = state.kernel(
      BUILT_IN_KERNELS(compute), "fma_chains",
      "-DTYPE_" + state.param<std::string>("type") + " -DSTEPS=" + std::to_string(steps));
  const kerf::Grid grid = exact_grid(fma, threads);
  state.flops(2.0 * chains * steps * threads);
  state.measure({
      .run = [&] { fma(grid, in, out, scale, shift); },
      .verify =
          [&] {
            kerf::expect_near(kerf::read_period(state, out, starts.size()), expected, tolerance);
          },
  });
}

void setup_fma(kerf::State& state) {
  if (!is_second(state, "type", "float", "double")) return measure_fma<float>(state);
  state.require_fp64();
  measure_fma<double>(state);
}

}  // namespace

KERF_PLUGIN(cases) {
  cases.add("compute/fma", setup_fma)
      .has_shaders()
      .axis("type", {"float", "double"})
      .axis("threads", {1 << 13, 1 << 22})
      .tag("large", above("threads", 1 << 16));
  constexpr std::size_t headline_threads = 5 << 16;  // about 88 µs on an H100
  cases.add("compute/fma", setup_fma)
      .has_shaders()
      .rows({"type", "threads"}, {{"float", headline_threads}})
      .tag("large", above("threads", 1 << 16))
      .tag("headline", exactly("threads", headline_threads));
}
