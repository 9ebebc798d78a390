// An OpenCL context with one in-order, profiling command queue.
#pragma once

#include <memory>

#include "worker/device/opencl/api.hpp"
#include "worker/device/queue.hpp"

namespace kerf::opencl {

std::unique_ptr<Queue> open_queue(const cl::Device& handle, const Device& device);

}  // namespace kerf::opencl
