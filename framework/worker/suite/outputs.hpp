// Shows and saves what an iteration has left in an array.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "worker/suite/device_operand.hpp"

namespace kerf::suite {

// Its first `count` elements. None for an array that seems to be a mere input.
std::optional<std::string> shown_values(const DeviceOperand& on_device, std::size_t count);

// Throws Error, and writes nothing, if the file is one that the benchmark reads.
void save_output(const DeviceOperand& on_device, const Benchmark& benchmark, const Scope& scope,
                 const DeviceInfo& device);

}  // namespace kerf::suite
