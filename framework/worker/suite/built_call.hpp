// A step of a case, built on the device and bound to its arguments.
#pragma once

#include <kerf/transform/pipeline.hpp>

#include <deque>
#include <optional>
#include <vector>

#include "worker/suite/device_operand.hpp"

namespace kerf::suite {

class BuiltCall {
 public:
  // With no operands it is only compiled, and cannot be called.
  BuiltCall(const State& state, const Call& call, const Instance& instance, const Scope& scope,
            const std::deque<DeviceOperand>& device_operands);

  // Enqueues it, and allocates nothing.
  void operator()() const;

 private:
  Grid grid_;
  std::vector<kerf_arg> arguments_;
  std::optional<sdk::Kernel> kernel_;
  std::optional<transform::Pipeline> pipeline_;
};

}  // namespace kerf::suite
