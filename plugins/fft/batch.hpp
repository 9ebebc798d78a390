// The problem that every whole FFT solves, kerf's own or a library's: its input, and the check.
#pragma once

#include <kerf/plugin.hpp>

#include <complex>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace built_in {

using Point = std::complex<float>;

constexpr int headline_points = 1 << 25;

// The parameter `n`, which must be a power of two.
std::uint32_t length_param(const kerf::State& state);

// `n` times `batch`.
double points_param(const kerf::Params& params);

std::vector<Point> random_signal(std::size_t n, std::uint64_t seed = 1);

kerf::Tolerance fft_tolerance(std::size_t n);

// By the usual convention: 5 n log2(n) for a transform.
double fft_flops(std::size_t points, int stages);

// `count` signals of length `n`, no two alike, made and checked on the device.
class Batch {
 public:
  Batch(const kerf::State& state, std::uint32_t n, std::uint32_t count);

  // From the parameters `n` and `batch`.
  explicit Batch(const kerf::State& state);

  std::uint32_t n() const { return n_; }
  std::uint32_t count() const { return points() / n_; }
  std::uint32_t points() const { return static_cast<std::uint32_t>(signals_.size()); }
  const kerf::Buffer<Point>& signals() const { return signals_; }

  // Counts each point as read once and written once, however many passes a transform takes.
  void set_rates() const;

  // Holds every point against the host's transform.
  void expect_spectra(const kerf::Buffer<Point>& spectra) const;

 private:
  kerf::State state_;
  std::uint32_t n_;
  kerf::Buffer<Point> signals_;
  kerf::Buffer<Point> spectrum_;
  kerf::Buffer<std::uint32_t> tally_;
  kerf::Program program_;
};

// One size for a CPU, and five lengths at `headline_points`.
kerf::Family with_fft_sizes(const kerf::Family& family);

}  // namespace built_in
