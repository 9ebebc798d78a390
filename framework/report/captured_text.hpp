// The list of a captured program's kernels.
#pragma once

#include <span>
#include <string>

#include "base/captured.hpp"

namespace kerf {

std::string captured_text(std::span<const CapturedKernel> kernels);

}  // namespace kerf
