#include "reference.hpp"

#include <algorithm>
#include <bit>
#include <future>
#include <numbers>

namespace built_in {
namespace {

using Exact = std::complex<double>;

Exact twiddle(std::size_t k, std::size_t n) {
  return std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(k) / static_cast<double>(n));
}

// Cooley and Tukey's, depth first so that most passes stay in the cache. A twiddle is the product
// of a coarse and a fine one, since a table of them all would not.
class Transform {
 public:
  explicit Transform(std::size_t n) {
    for (std::size_t half = 1; half < n; half *= 2) {
      std::vector<Exact>& level = fine_.emplace_back();
      for (std::size_t k = 0; k < std::min(half, block); ++k) level.push_back(twiddle(k, 2 * half));
    }
  }

  // Of every `stride`th point from `signal` on.
  void apply(const std::complex<float>* signal, std::size_t stride, std::span<Exact> out) const {
    const std::size_t half = out.size() / 2;
    if (half == 0) {
      out[0] = *signal;
      return;
    }
    const auto even = [&] { apply(signal, 2 * stride, out.first(half)); };
    const bool in_thread = stride < most_threads && half >= 64 * block;
    auto beside = in_thread ? std::async(std::launch::async, even) : std::future<void>();
    apply(signal + stride, 2 * stride, out.last(half));
    in_thread ? beside.get() : even();
    const std::vector<Exact>& fine = fine_[std::countr_zero(half)];
    for (std::size_t first = 0; first < half; first += block) {
      const Exact coarse = first == 0 ? 1 : twiddle(first, 2 * half);
      for (std::size_t k = 0; k < fine.size(); ++k) {
        const Exact odd = out[half + first + k] * (coarse * fine[k]);
        out[half + first + k] = out[first + k] - odd;
        out[first + k] += odd;
      }
    }
  }

 private:
  static constexpr std::size_t block = 512;
  static constexpr std::size_t most_threads = 8;

  std::vector<std::vector<Exact>> fine_;  // for each length
};

}  // namespace

std::vector<std::complex<double>> twiddles_for(std::size_t n) {
  std::vector<Exact> twiddles(n / 2);
  for (std::size_t k = 0; k < twiddles.size(); ++k) twiddles[k] = twiddle(k, n);
  return twiddles;
}

std::vector<std::complex<double>> reference_fft(std::span<const std::complex<float>> signal) {
  std::vector<Exact> points(signal.size());
  Transform(signal.size()).apply(signal.data(), 1, points);
  return points;
}

}  // namespace built_in
