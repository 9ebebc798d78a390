#include <cub/device/device_reduce.cuh>

#include "cub_call.hpp"

cudaError_t cub_sum(void* scratch, std::size_t& scratch_bytes, const float* in, float* out,
                    std::uint32_t n, cudaStream_t stream) {
  return cub::DeviceReduce::Sum(scratch, scratch_bytes, in, out, n, stream);
}
