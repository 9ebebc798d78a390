// fft/: one butterfly pass, a launch for each stage, batches in local memory, and a tuned FFT.
#include <kerf/periodic.hpp>
#include <kerf/plugin.hpp>

#include <complex>

#include "common.hpp"
#include "fft.cl.hpp"
#include "fft.comp.hpp"
#include "fft/batch.hpp"
#include "fft/plan.hpp"
#include "fft/reference.hpp"
#include "fft_tuned.cl.hpp"
#include "fft_tuned_cpu.cl.hpp"

namespace {

using namespace built_in;

kerf::Buffer<Point> upload_twiddles(const kerf::State& state, std::size_t n) {
  return state.buffer(state.once("twiddles " + std::to_string(n), [&] {
    const auto exact = twiddles_for(n);
    return std::vector<Point>(exact.begin(), exact.end());
  }));
}

// The last stage, in which every butterfly loads a twiddle of its own. Its time does not depend on
// their values, so they repeat with the signal, and then each half of the output repeats too.
void setup_pass(kerf::State& state) {
  const std::uint32_t n = length_param(state);
  const std::size_t half = n / 2;
  auto out = state.output<Point>(n);
  const auto signal = random_signal(kerf::prime_period);
  const auto factors = random_signal(signal.size(), /*seed=*/2);
  std::vector<Point> sums;
  std::vector<Point> differences;
  for (std::size_t k = 0; k < std::min(half, signal.size()); ++k) {
    using Exact = std::complex<double>;
    const Exact odd = Exact(signal[(k + half) % signal.size()]) * Exact(factors[k]);
    sums.emplace_back(Exact(signal[k]) + odd);
    differences.emplace_back(Exact(signal[k]) - odd);
  }
  const auto expect_half = [&](std::size_t first, const std::vector<Point>& expected) {
    kerf::expect_near(kerf::read_period(state, out, signal.size(), {first, half}), expected,
                      fft_tolerance(4));
  };
  auto in = kerf::periodic_buffer(state, signal, n);
  auto twiddles = kerf::periodic_buffer(state, factors, half);
  auto pass = state.kernel(BUILT_IN_KERNELS(fft), "fft_pass");
  const kerf::Grid grid = exact_grid(pass, half);
  state.bytes(in.bytes() + out.bytes() + twiddles.bytes());
  state.flops(fft_flops(n, 1));
  state.measure({
      .run = [&] { pass(grid, in, out, twiddles, n, n / 2); },
      .verify =
          [&] {
            expect_half(0, sums);
            expect_half(half, differences);
          },
  });
}

void setup_radix2(kerf::State& state) {
  const std::uint32_t n = length_param(state);
  const int stages = std::countr_zero(n);
  const std::array scratch{state.output<Point>(n), state.output<Point>(n)};
  const Batch batch(state, n, 1);
  auto twiddles = upload_twiddles(state, n);
  auto pass = state.kernel(BUILT_IN_KERNELS(fft), "fft_pass");
  const kerf::Grid grid = exact_grid(pass, n / 2);
  state.bytes(2 * batch.signals().bytes() * stages);
  state.flops(fft_flops(n, stages));
  state.measure({
      .run =
          [&] {
            for (int stage = 0; stage < stages; ++stage) {
              pass(grid, stage == 0 ? batch.signals() : scratch[(stage - 1) % 2],
                   scratch[stage % 2], twiddles, n, 1U << stage);
            }
          },
      .verify = [&] { batch.expect_spectra(scratch[(stages - 1) % 2]); },
  });
}

void setup_local(kerf::State& state) {
  const Batch batch(state);
  const std::size_t n = batch.n();
  auto out = state.output<Point>(batch.points());
  auto twiddles = upload_twiddles(state, n);
  auto transform = state.kernel(BUILT_IN_KERNELS(fft), "fft_local");
  const std::size_t lanes = std::min(group_size(transform), n / 2);
  batch.set_rates();
  state.measure({
      .run =
          [&] {
            transform({.global = lanes * batch.count(), .local = lanes}, batch.signals(), out,
                      twiddles, batch.n(), kerf::local<Point>(2 * n));
          },
      .verify = [&] { batch.expect_spectra(out); },
  });
}

struct BuiltPass : Pass {
  kerf::Kernel kernel;
};

// A kernel may allow smaller groups than its device does, which shows only once it is built.
std::vector<BuiltPass> build_passes(const kerf::State& state, std::size_t n, std::size_t items) {
  std::vector<BuiltPass> built;
  const bool cpu = tunes_for_cpu(state);
  const std::size_t local_bytes = state.device().local_memory_bytes;
  for (const Pass& pass :
       cpu ? plan_for_cpu(n, local_bytes) : plan_for_gpu(n, items, local_bytes)) {
    auto kernel =
        state.kernel(cpu ? embedded::fft_tuned_cpu_cl : embedded::fft_tuned_cl, "fft_tuned_pass",
                     define("N", n) + define("SPAN", pass.span) + define("LENGTH", pass.length) +
                         define("COLUMNS", pass.columns));
    if (!allows_group(state, kernel, pass.group)) return build_passes(state, n, pass.group / 2);
    built.push_back({pass, std::move(kernel)});
  }
  return built;
}

void setup_tuned(kerf::State& state) {
  const Batch batch(state);
  const auto passes = build_passes(state, batch.n(), state.device().max_group_size);
  // The last pass works in place, and those before it go back and forth.
  const std::size_t moves = std::max<std::size_t>(passes.size() - 1, 1);
  std::vector<kerf::Buffer<Point>> targets;
  while (targets.size() < std::min<std::size_t>(moves, 2)) {
    targets.push_back(state.output<Point>(batch.points()));
  }
  batch.set_rates();
  state.measure({
      .run =
          [&] {
            const kerf::Buffer<Point>* from = &batch.signals();
            for (std::size_t index = 0; index < passes.size(); ++index) {
              const BuiltPass& pass = passes[index];
              const auto& to = targets[std::min(index, moves - 1) % 2];
              const auto columns = static_cast<std::uint32_t>(batch.points() / pass.length);
              pass.kernel(
                  {.global = divide_up(columns, pass.columns) * pass.group, .local = pass.group},
                  *from, to, columns);
              from = &to;
            }
          },
      .verify = [&] { batch.expect_spectra(targets[(moves - 1) % 2]); },
  });
}

}  // namespace

KERF_PLUGIN(cases) {
  cases.add("fft/pass", setup_pass)
      .has_shaders()
      .axis("n", {1 << 18, 1 << 23})
      .tag("large", above("n", 1 << 20));
  cases.add("fft/radix2", setup_radix2).has_shaders().axis("n", {1 << 10, 1 << 16, 1 << 20});
  cases.add("fft/local", setup_local)
      .has_shaders()
      .rows({"n", "batch"}, {{256, 1024}, {1024, 256}, {256, 32768}, {1024, 8192}})
      .tag("large", [](const kerf::Params& params) { return points_param(params) > 1 << 20; });
  with_fft_sizes(cases.add("fft/tuned", setup_tuned))
      .tag("headline",
           [](const kerf::Params& params) { return points_param(params) == headline_points; });
}
