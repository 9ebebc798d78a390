// Writes the suite that a command line of `kerf exec` stands for.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sources/kernel_file/flags.hpp"

namespace kerf {

struct ExecSuite {
  std::string yaml;
  std::vector<std::string> assumptions;  // as the flags that would say the same
  bool prints = false;
  std::vector<std::string> guessed;  // the arrays whose sizes are guesses, as NAME=SIZE
  std::vector<std::string> warnings;
};

// Gives the suite's name for a file that the command line names.
using PathSpeller = std::function<std::string(const std::string&)>;

// Throws Error, listing the flags for all that it cannot infer.
ExecSuite write_suite(const ExecFlags& typed, const PathSpeller& spell_path);

}  // namespace kerf
