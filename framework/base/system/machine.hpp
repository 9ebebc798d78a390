// What a process can tell of the machine that it runs on.
#pragma once

#include <vector>

#include "base/advice.hpp"
#include "base/launch.hpp"
#include "base/system/environment.hpp"
#include "base/system/files.hpp"

namespace kerf {

// Its name, its system and its processor, as a run's context.
Context machine_context();

// What makes its times noisy. `root` is where /proc and /sys lie.
std::vector<Advice> find_noise(const Path& root, const Environment& environment);

}  // namespace kerf
