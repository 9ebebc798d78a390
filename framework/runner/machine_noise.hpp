// Looks for what makes a machine's times noisy.
#pragma once

#include <string>
#include <vector>

#include "core/advice.hpp"
#include "system/environment.hpp"
#include "system/files.hpp"

namespace kerf {

// `root` is where /proc and /sys lie.
std::vector<Advice> find_noise(const Path& root, const Environment& environment);

}  // namespace kerf
