// One measurement at a time on a machine, across all its kerf processes and users.
#pragma once

#include "base/system/caller.hpp"
#include "base/system/descriptor.hpp"

namespace kerf {

// Blocks until the lock is ours, and holds it while the descriptor is open; the system frees it
// however the process ends. The observer is told of a wait, and of a lock that cannot be had at
// all.
Descriptor lock_machine(const Caller& caller);

}  // namespace kerf
