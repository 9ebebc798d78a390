// Loads CUDA's driver and NVRTC, and gives the cards their identities.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "device/backend.hpp"

namespace kerf::cuda {

std::unique_ptr<Backend> load_driver(const std::string& library);

// NVIDIA's OpenCL misstates the cache and does not tell the bus, so it asks here.
std::optional<MemorySystem> memory_of(const Card& card);

}  // namespace kerf::cuda
