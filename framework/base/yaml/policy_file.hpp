// Reads a policy from YAML. docs/gating.md gives the keys.
#pragma once

#include <string>

#include "base/policy.hpp"

namespace kerf {

// Throws Error with the file, the line and the key.
Policy read_policy(const std::string& path);

}  // namespace kerf
