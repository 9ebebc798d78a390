// This process's environment variables, as a value that can be edited for a child.
#pragma once

#include <map>
#include <optional>
#include <string>

namespace kerf {

using Environment = std::map<std::string, std::string>;

Environment current_environment();

// A variable that is set but empty counts as unset, as CI systems leave many so.
std::optional<std::string> variable(const Environment& environment, const std::string& name);

}  // namespace kerf
