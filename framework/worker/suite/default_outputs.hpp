// Holds a setting's outputs against those of the default setting, which `kerf tune` launches first.
#pragma once

#include <optional>
#include <string>

#include "worker/suite/checks.hpp"
#include "worker/suite/device_operand.hpp"

namespace kerf::suite {

// What the argument's `tolerance` says; none if it has none.
std::optional<Allowed> given_tolerance(const Argument& argument, const Scope& scope);

struct Agreement {
  bool compared = false;  // not if the default left the array alone, or had another size
  std::optional<std::string> mismatch;
};

// After the first iteration. `key` is the same for this array under every setting, and the first
// call with it keeps the values.
Agreement agree_with_default(const State& state, const DeviceOperand& on_device, const Scope& scope,
                             const std::string& key);

}  // namespace kerf::suite
