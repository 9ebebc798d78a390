// What the parts of the OpenCL back end give each other, beside the functions in its row.
#pragma once

#include <memory>
#include <vector>

#include "worker/device/opencl/api.hpp"
#include "worker/device/queue.hpp"

namespace kerf::opencl {

// A context with one in-order, profiling command queue.
std::unique_ptr<Queue> open_queue(const cl::Device& handle, const Device& device);

// The same on a cl_device_id that another part of this process has found.
std::unique_ptr<Queue> open_known_device(void* id);

// Sees every OpenCL command of this process, whoever made its queue, and whenever. Only one can be
// on at a time. It leaves nothing changed once it is off.
class QueueTracer : public ProgramTracer {
 public:
  // The cl_device_id of each device on which it has seen a command since it started.
  virtual std::vector<void*> devices() const = 0;
};

std::unique_ptr<QueueTracer> make_tracer();

}  // namespace kerf::opencl
