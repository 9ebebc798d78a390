// What the parts of the CUDA back end give each other, beside the functions in its row.
#pragma once

#include <memory>
#include <optional>

#include "worker/compile/cuda_compiler.hpp"
#include "worker/device/cuda/api.hpp"
#include "worker/device/queue.hpp"

namespace kerf::cuda {

// For `kerf doctor`, on either of NVIDIA's libraries.
inline constexpr const char* no_nvidia_driver =
    "NVIDIA's driver is not on this machine; in a container, it needs the `compute` capability";
inline constexpr const char* no_nvidia_device =
    "check `nvidia-smi` and CUDA_VISIBLE_DEVICES; a container needs the GPU passed in";

// A device's primary context, with one stream. `api` and `compiler` must outlive it. The context is
// left for the process's end to free, as libraries that a plugin has loaded may use it until then.
std::unique_ptr<Queue> open_queue(const Api& api, const CudaCompiler& compiler, int handle,
                                  const Device& device);

// Sees every kernel, copy and fill of this process through CUPTI. `api` must outlive it. Throws
// Error with the remedy if there is no CUPTI.
std::unique_ptr<Tracer> make_tracer(const Api& api, const Environment& environment);

// Those on which this process has a primary context.
std::vector<Listed<int>> devices_in_use(const Api& api);

// NVIDIA's other drivers tell neither the cache nor the bus, so they ask here.
std::optional<MemorySystem> memory_of(const Card& card);

}  // namespace kerf::cuda
