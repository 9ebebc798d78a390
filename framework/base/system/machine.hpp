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

// Those on which the calling thread may run.
int count_allowed_cores();

// Whether the calling thread is kept to fewer cores than it could have, as by `taskset`. The limits
// of a container do not count, since no thread can leave them.
bool has_chosen_cores();

// What makes the machine's times noisy. `root` is where /proc and /sys lie.
std::vector<Advice> find_noise(const Path& root, const Environment& environment);

}  // namespace kerf
