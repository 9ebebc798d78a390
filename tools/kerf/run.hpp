// What `kerf exec` has in common with `kerf run`, and with `kerf tune`.
#pragma once

#include "options.hpp"

namespace kerf {

struct RunCommand {
  session::RunOptions options;
  RunFormatOption format;

  void declare(CommandLine& line);
  Conclusion conclude(const session::Outcome& outcome) const;
};

// The sections Kernel, Arguments and Outputs.
void declare_kernel(CommandLine& line, ExecFlags& flags);

}  // namespace kerf
