// Says where an iteration's wall time goes.
#pragma once

#include <string>

#include "base/launch.hpp"

namespace kerf {

// One sentence: the device, the host's enqueue, or waiting.
std::string what_dominates(const Times& medians);

}  // namespace kerf
