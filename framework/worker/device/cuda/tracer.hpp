// Sees every CUDA kernel, copy and fill of this process through CUPTI.
#pragma once

#include <memory>

#include "base/system/environment.hpp"
#include "worker/device/commands.hpp"
#include "worker/device/cuda/api.hpp"

namespace kerf::cuda {

// `api` must outlive it. Throws Error with the remedy if there is no CUPTI.
std::unique_ptr<Tracer> make_tracer(const Api& api, const Environment& environment);

}  // namespace kerf::cuda
