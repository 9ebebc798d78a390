// Where in a repository a run was made, which decides whether it may enter the history.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/run.hpp"

namespace kerf {

inline bool is_usual_main_branch(std::string_view name) {
  return name == "main" || name == "master" || name == "trunk" || name == "develop";
}

// Keys of a run's context.
inline constexpr const char* default_branch_key = "default_branch";
inline constexpr const char* checkout_key = "checkout";

// The values of the latter, for a run that has no branch and yet is not the main branch's own.
// Each has a space, as no branch can.
namespace checkout {
inline constexpr const char* unmerged = "unmerged commits";
inline constexpr const char* revisited = "revisited commits";  // later ones were measured before
inline constexpr const char* unknown = "unknown commits";      // git would not tell
}  // namespace checkout

// The run's branch, or else one of those.
inline std::optional<std::string> branch_of(const Run& run) {
  const auto found = run.context.find(checkout_key);
  if (run.branch || found == run.context.end()) return run.branch;
  return found->second;
}

}  // namespace kerf
