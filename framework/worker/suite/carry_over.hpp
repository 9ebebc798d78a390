// Finds the arrays that a case both depends on and changes, so that without a reset its later
// iterations would not repeat the first one's work.
#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <vector>

#include "worker/suite/device_operand.hpp"

namespace kerf::suite {

// Positions among the operands, of those whose `reset` is unsaid or `auto`. It calls `iterate` up
// to three times, on no data that the suite could not have given, and leaves the arrays changed.
std::vector<std::size_t> find_carry_over(const std::deque<DeviceOperand>& device_operands,
                                         const Scope& scope, const std::function<void()>& iterate);

}  // namespace kerf::suite
