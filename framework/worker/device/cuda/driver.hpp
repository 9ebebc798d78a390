// Loads CUDA's driver and NVRTC, and gives the cards their identities.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "worker/device/backend.hpp"
#include "worker/device/cuda/api.hpp"

namespace kerf::cuda {

std::unique_ptr<Backend> load_driver(const std::string& library);

// Those on which this process has a primary context.
std::vector<Device> devices_in_use(const Api& api);

// NVIDIA's OpenCL misstates the cache and does not tell the bus, so it asks here.
std::optional<MemorySystem> memory_of(const Card& card);

}  // namespace kerf::cuda
