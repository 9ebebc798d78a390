// The host's FFT, in double precision and by another scheme than the kernels'.
#pragma once

#include <complex>
#include <cstddef>
#include <span>
#include <vector>

namespace built_in {

// exp(-2 pi i k / n), for k below n / 2.
std::vector<std::complex<double>> twiddles_for(std::size_t n);

// The length is a power of two.
std::vector<std::complex<double>> reference_fft(std::span<const std::complex<float>> signal);

}  // namespace built_in
