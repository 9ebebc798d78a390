// Runs git in one folder.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/system/caller.hpp"

namespace kerf {

struct Repository {
  const Caller& caller;
  std::string folder;  // empty for the working folder

  // What git prints, trimmed. Throws Error with git's own complaint.
  std::string ask(std::vector<std::string> arguments) const;

  // For a question to which there may be no answer, as outside a repository or without git.
  std::optional<std::string> try_to_ask(std::vector<std::string> arguments) const;
};

}  // namespace kerf
