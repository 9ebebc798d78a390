// How the tuned FFT splits a transform into passes that fit a device.
#pragma once

#include <cstddef>
#include <vector>

namespace built_in {

// The words are those of kernels/fft_tuned.cl.
struct Pass {
  std::size_t span = 0;
  std::size_t length = 0;
  std::size_t columns = 0;
  std::size_t group = 0;  // work-items
};

// `n` is a power of two, 2 or more.
std::vector<Pass> plan_for_gpu(std::size_t n, std::size_t most_items, std::size_t local_bytes);
std::vector<Pass> plan_for_cpu(std::size_t n, std::size_t local_bytes);

}  // namespace built_in
