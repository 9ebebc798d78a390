// A device's primary context, with one stream.
#pragma once

#include <memory>

#include "worker/compile/cuda_compiler.hpp"
#include "worker/device/cuda/api.hpp"
#include "worker/device/queue.hpp"

namespace kerf::cuda {

// `api` and `compiler` must outlive it. The context is left for the process's end to free, as
// libraries that a plugin has loaded may use it until then.
std::unique_ptr<Queue> open_queue(const Api& api, const CudaCompiler& compiler, int handle,
                                  const Device& device);

}  // namespace kerf::cuda
