#include "fft/batch.hpp"

#include <array>
#include <cmath>

#include "common.hpp"
#include "fft/reference.hpp"
#include "fft_batch.cl.hpp"
#include "fft_batch.comp.hpp"

namespace built_in {
namespace {

std::size_t checked_points(std::size_t n, std::size_t count) {
  if (n * count > std::size_t{1} << 31) {
    throw std::invalid_argument("n times batch must be at most 2^31");
  }
  return n * count;
}

struct Shares {
  kerf::Grid grid;
  std::uint32_t points;  // of each group
};

Shares share_out(const kerf::State& state, const kerf::Kernel& kernel, std::size_t points) {
  const std::size_t group =
      state.device().is_cpu() && !state.device().is_vulkan() ? 1 : group_size(kernel);
  const std::size_t groups = 4 * state.device().compute_units;
  return {{.global = groups * group, .local = group},
          static_cast<std::uint32_t>(divide_up(points, groups))};
}

}  // namespace

std::uint32_t length_param(const kerf::State& state) {
  const std::uint32_t n = count_param(state, "n", 2);
  if (!std::has_single_bit(n)) throw std::invalid_argument("n must be a power of two");
  return n;
}

double points_param(const kerf::Params& params) {
  return params.param<double>("n") * params.param<double>("batch");
}

std::vector<Point> random_signal(std::size_t n, std::uint64_t seed) {
  const auto parts = kerf::random<float>(2 * n, -1, 1, seed);
  std::vector<Point> signal(n);
  for (std::size_t at = 0; at < n; ++at) signal[at] = {parts[2 * at], parts[2 * at + 1]};
  return signal;
}

// The outputs are about sqrt(n) in size, and each stage adds a rounding error of that scale.
kerf::Tolerance fft_tolerance(std::size_t n) {
  return {.absolute = 2e-7 * std::sqrt(n) * (std::log2(n) + 1)};
}

double fft_flops(std::size_t points, int stages) {
  return 5.0 * static_cast<double>(points) * stages;
}

Batch::Batch(const kerf::State& state, std::uint32_t n, std::uint32_t count)
    : state_(state),
      n_(n),
      signals_(state.buffer<Point>(checked_points(n, count))),
      spectrum_(state.buffer<Point>(n)),
      tally_(state.buffer<std::uint32_t>(2)),
      program_(state.program(BUILT_IN_KERNELS(fft_batch))) {
  const auto signal = state.once("signal " + std::to_string(n), [&] { return random_signal(n); });
  const auto one = state.buffer(signal);
  const kerf::Kernel spread = program_.kernel("spread");
  const Shares shares = share_out(state, spread, points());
  spread(shares.grid, one, std::countr_zero(n), signals_, points(), shares.points);
  // This waits, so `one` outlives the kernel.
  spectrum_.write(state.once("spectrum " + std::to_string(n), [&] {
    const auto exact = reference_fft(signal);
    return std::vector<Point>(exact.begin(), exact.end());
  }));
}

Batch::Batch(const kerf::State& state)
    : Batch(state, length_param(state), count_param(state, "batch")) {}

void Batch::set_rates() const {
  state_.bytes(2 * signals_.bytes());
  state_.flops(fft_flops(points(), std::countr_zero(n_)));
}

void Batch::expect_spectra(const kerf::Buffer<Point>& spectra) const {
  const kerf::Kernel check = program_.kernel("check");
  const Shares shares = share_out(state_, check, points());
  tally_.write(std::array{0U, points()});
  check(shares.grid, spectrum_, std::countr_zero(n_), spectra, points(), shares.points,
        static_cast<float>(fft_tolerance(n_).absolute), tally_);
  const auto tally = tally_.read();
  const std::uint32_t right = tally[0];
  const std::uint32_t first = tally[1];
  kerf::expect(first == points(), std::to_string(points() - right) + " of " +
                                      std::to_string(points()) + " points differ, first point " +
                                      std::to_string(first % n_) + " of transform " +
                                      std::to_string(first / n_));
  kerf::expect(right == points(), "the device did not check every point");
}

kerf::Family with_fft_sizes(const kerf::Family& family) {
  std::vector<kerf::Values> rows{{1 << 10, 1 << 11}};
  for (const int n : {1 << 8, 1 << 10, 1 << 12, 1 << 16, 1 << 20}) {
    rows.push_back({n, headline_points / n});
  }
  return family.rows({"n", "batch"}, rows).tag("large", [](const kerf::Params& params) {
    return points_param(params) > 1 << 21;
  });
}

}  // namespace built_in
