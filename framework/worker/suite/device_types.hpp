// The types of a kernel's parameters as this device's driver compiles them.
#pragma once

#include <kerf/state.hpp>

#include <string>

#include "sources/suite/parse/instance.hpp"

namespace kerf::suite {

// It asks the driver once in a run for each source. `state` must outlive it.
AskDevice asking(const State& state);

// A warning of the first array that has another type than this device gives its parameter; or
// nothing. Throws Error if the kernel would then run past the array's end.
std::string check_device_types(const Instance& instance, const Scope& scope, const AskDevice& ask);

}  // namespace kerf::suite
