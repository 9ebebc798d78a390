// One loaded driver: its devices, and the way to a queue on one of them.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/device.hpp"
#include "device/queue.hpp"

namespace kerf {

class Backend : public Handle {
 public:
  virtual std::vector<Device> devices() const = 0;
  virtual std::unique_ptr<Queue> open(const DeviceId& id) const = 0;
};

// Once in a process: two drivers can abort when loaded together. Throws Error with the cause.
std::unique_ptr<Backend> load_backend(const std::string& backend, const std::string& library);

}  // namespace kerf
