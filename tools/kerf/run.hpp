// What `kerf run` and `kerf exec` have in common.
#pragma once

#include "options.hpp"

namespace kerf {

struct RunCommand {
  session::RunOptions options;
  RunFormatOption format;

  void declare(CommandLine& line);
  Conclusion conclude(const session::Outcome& outcome) const;
};

}  // namespace kerf
