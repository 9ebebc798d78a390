// Tells a build that failed for want of halves or doubles from one with a mistake.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/device.hpp"

namespace kerf::opencl {

// What the device lacks, if that explains the errors in the log.
std::optional<std::string> missing_feature(std::string_view log, std::string_view source,
                                           const Capabilities& has);

}  // namespace kerf::opencl
