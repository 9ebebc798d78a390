#include "reference.hpp"

#include <numbers>

namespace built_in {

std::vector<std::complex<double>> twiddles_for(std::size_t n) {
  std::vector<std::complex<double>> twiddles(n / 2);
  for (std::size_t k = 0; k < twiddles.size(); ++k) {
    twiddles[k] =
        std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(k) / static_cast<double>(n));
  }
  return twiddles;
}

// Cooley and Tukey's, in place, from bit-reversed order.
std::vector<std::complex<double>> reference_fft(std::span<const std::complex<float>> signal) {
  const std::size_t n = signal.size();
  std::vector<std::complex<double>> points(n);
  for (std::size_t at = 0, reversed = 0; at < n; ++at) {
    points[reversed] = signal[at];
    std::size_t bit = n / 2;
    for (; (reversed & bit) != 0; bit /= 2) reversed ^= bit;
    reversed |= bit;
  }
  const auto twiddles = twiddles_for(n);
  for (std::size_t half = 1; half < n; half *= 2) {
    const std::size_t stride = n / 2 / half;
    for (std::size_t first = 0; first < n; first += 2 * half) {
      for (std::size_t k = 0; k < half; ++k) {
        const auto odd = points[first + half + k] * twiddles[k * stride];
        points[first + half + k] = points[first + k] - odd;
        points[first + k] += odd;
      }
    }
  }
  return points;
}

}  // namespace built_in
