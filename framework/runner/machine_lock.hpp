// One measurement at a time on a machine, across all its kerf processes and users.
#pragma once

#include <functional>
#include <string>

#include "system/descriptor.hpp"
#include "system/environment.hpp"

namespace kerf {

// Blocks until the lock is ours, and holds it while the descriptor is open; the system frees it
// however the process ends. `notice` hears of a wait, and of a lock that cannot be had at all.
Descriptor lock_machine(const Environment& environment,
                        const std::function<void(const std::string&)>& notice);

}  // namespace kerf
