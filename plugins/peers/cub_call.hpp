// The one call into CUB, apart from the rest so that nvcc has little to compile.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

// With `scratch` null, it only sets `scratch_bytes`.
cudaError_t cub_sum(void* scratch, std::size_t& scratch_bytes, const float* in, float* out,
                    std::uint32_t n, cudaStream_t stream);
