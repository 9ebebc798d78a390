// Measures the control on a device: see base/control.hpp.
#pragma once

#include <memory>

#include "base/control.hpp"
#include "worker/device/queue.hpp"

namespace kerf {

class ControlKernels {
 public:
  // `queue` must outlive them.
  explicit ControlKernels(Queue& queue);

  Control measure();

 private:
  double time_ns(const char* kernel, std::size_t items);

  Queue& queue_;
  std::uint64_t bytes_;
  std::unique_ptr<Memory> data_;
  std::unique_ptr<Program> program_;
};

}  // namespace kerf
