// Looks for what makes a machine's times noisy.
#pragma once

#include <vector>

#include "base/advice.hpp"
#include "base/system/environment.hpp"
#include "base/system/files.hpp"

namespace kerf {

// `root` is where /proc and /sys lie.
bool is_virtual_machine(const Path& root);
std::vector<Advice> find_noise(const Path& root, const Environment& environment);

}  // namespace kerf
