// fft/: one butterfly pass, a whole FFT with a launch for each stage, and batches in local memory.
#include <kerf/plugin.hpp>

#include <cmath>
#include <complex>

#include "common.hpp"
#include "fft.cl.hpp"
#include "reference.hpp"

namespace {

using namespace built_in;
using Point = std::complex<float>;

std::uint32_t length_param(const kerf::State& state) {
  const std::uint32_t n = count_param(state, "n", 2);
  if (!std::has_single_bit(n)) throw std::invalid_argument("n must be a power of two");
  return n;
}

std::vector<Point> random_signal(std::size_t n) {
  const auto parts = kerf::random<float>(2 * n, -1, 1);
  std::vector<Point> signal(n);
  for (std::size_t at = 0; at < n; ++at) signal[at] = {parts[2 * at], parts[2 * at + 1]};
  return signal;
}

kerf::Buffer<Point> upload(const kerf::State& state,
                           const std::vector<std::complex<double>>& exact) {
  return state.buffer(std::vector<Point>(exact.begin(), exact.end()));
}

// The outputs are about sqrt(n) in size, and each stage adds a rounding error of that scale.
kerf::Tolerance tolerance_for(std::size_t n) {
  return {.absolute = 2e-7 * std::sqrt(n) * (std::log2(n) + 1)};
}

// By the usual convention: 5 n log2(n) for a transform.
double flops_of(std::size_t points, int stages) {
  return 5.0 * static_cast<double>(points) * stages;
}

// The last stage, in which every twiddle differs.
void setup_pass(kerf::State& state) {
  const std::uint32_t n = length_param(state);
  auto out = state.output<Point>(n);
  const auto signal = random_signal(n);
  const auto exact_twiddles = twiddles_for(n);
  std::vector<Point> expected(n);
  for (std::size_t k = 0; k < n / 2; ++k) {
    const std::complex<double> even = signal[k];
    const auto odd = std::complex<double>(signal[k + n / 2]) * exact_twiddles[k];
    expected[k] = Point(even + odd);
    expected[k + n / 2] = Point(even - odd);
  }
  auto in = state.buffer(signal);
  auto twiddles = upload(state, exact_twiddles);
  auto pass = state.kernel(embedded::fft_cl, "fft_pass");
  const kerf::Grid grid = exact_grid(pass, n / 2);
  state.bytes(in.bytes() + out.bytes() + twiddles.bytes());
  state.flops(flops_of(n, 1));
  state.measure({
      .run = [&] { pass(grid, in, out, twiddles, n, n / 2); },
      .verify = [&] { kerf::expect_near(out.read(), expected, tolerance_for(4)); },
  });
}

void setup_radix2(kerf::State& state) {
  const std::uint32_t n = length_param(state);
  const int stages = std::countr_zero(n);
  const std::array scratch{state.output<Point>(n), state.output<Point>(n)};
  const auto signal = random_signal(n);
  const auto expected = reference_fft(signal);
  auto in = state.buffer(signal);
  auto twiddles = upload(state, twiddles_for(n));
  auto pass = state.kernel(embedded::fft_cl, "fft_pass");
  const kerf::Grid grid = exact_grid(pass, n / 2);
  state.bytes(2 * in.bytes() * stages);
  state.flops(flops_of(n, stages));
  state.measure({
      .run =
          [&] {
            for (int stage = 0; stage < stages; ++stage) {
              pass(grid, stage == 0 ? in : scratch[(stage - 1) % 2], scratch[stage % 2], twiddles,
                   n, 1U << stage);
            }
          },
      .verify =
          [&] { kerf::expect_near(scratch[(stages - 1) % 2].read(), expected, tolerance_for(n)); },
  });
}

void setup_local(kerf::State& state) {
  const std::size_t n = length_param(state);
  const std::size_t batch = count_param(state, "batch");
  auto out = state.output<Point>(n * batch);
  // The batch repeats a few signals, to spare the host. Their number is prime, so that a kernel
  // that mixes transforms up by a power of two is still caught.
  const auto distinct = random_signal(n * std::min<std::size_t>(batch, 61));
  std::vector<Point> signals(n * batch);
  std::vector<Point> expected(n * batch);
  for (std::size_t first = 0; first < distinct.size(); first += n) {
    const auto signal = std::span(distinct).subspan(first, n);
    const auto spectrum = reference_fft(signal);
    for (std::size_t copy = first; copy < signals.size(); copy += distinct.size()) {
      std::copy(signal.begin(), signal.end(), &signals[copy]);
      std::copy(spectrum.begin(), spectrum.end(), &expected[copy]);
    }
  }
  auto in = state.buffer(signals);
  auto twiddles = upload(state, twiddles_for(n));
  auto transform = state.kernel(embedded::fft_cl, "fft_local");
  const std::size_t lanes = std::min(group_size(transform), n / 2);
  state.bytes(in.bytes() + out.bytes());
  state.flops(flops_of(n * batch, std::countr_zero(n)));
  state.measure({
      .run =
          [&] {
            transform({.global = lanes * batch, .local = lanes}, in, out, twiddles,
                      static_cast<std::uint32_t>(n), kerf::local<Point>(2 * n));
          },
      .verify = [&] { kerf::expect_near(out.read(), expected, tolerance_for(n)); },
  });
}

}  // namespace

KERF_PLUGIN(cases) {
  cases.add("fft/pass", setup_pass).axis("n", {1 << 18, 1 << 23}).tag("large", above("n", 1 << 20));
  cases.add("fft/radix2", setup_radix2).axis("n", {1 << 10, 1 << 16, 1 << 20});
  cases.add("fft/local", setup_local)
      .rows({"n", "batch"}, {{256, 1024}, {1024, 256}, {256, 32768}, {1024, 8192}})
      .tag("large", [](const kerf::Params& params) {
        return params.param<double>("n") * params.param<double>("batch") > 1 << 20;
      });
}
