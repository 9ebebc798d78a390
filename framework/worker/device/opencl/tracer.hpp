// Sees every OpenCL command of this process, whoever made its queue, and whenever.
#pragma once

#include <memory>
#include <vector>

#include "worker/device/commands.hpp"

namespace kerf::opencl {

class QueueTracer : public Tracer {
 public:
  // Takes in the drivers that have been loaded since it started.
  virtual void find_new_drivers() = 0;

  // The cl_device_id of each device on which it has seen a command since it started.
  virtual std::vector<void*> devices() const = 0;
};

// Only one can be on at a time. It leaves nothing changed once it is off.
std::unique_ptr<QueueTracer> make_tracer();

// Whether this process has loaded an OpenCL driver. Asking loads none.
bool has_loaded_driver();

}  // namespace kerf::opencl
