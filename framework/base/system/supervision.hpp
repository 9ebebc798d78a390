// Runs a program that is not kerf's to its end, or to the end of its time.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "base/quantity.hpp"
#include "base/system/process.hpp"

namespace kerf {

struct Ending {
  std::optional<Exit> exit;  // nothing if its time ran out, and it was killed
  std::string out;           // the end of each stream
  std::string err;
  bool out_is_cut = false;
  Nanoseconds taken{};

  bool is_clean() const { return exit && exit->code == 0 && exit->signal == 0; }

  // The end of both, as a result keeps it.
  std::string output() const;
};

// Sends what it prints to our stderr. A wrapper, such as `gdb --args`, gets the terminal too.
void show_output(Command& command, const std::vector<std::string>& wrapper);

// Collects stdout and stderr, unless the command directs them elsewhere. A command that shares our
// process group is under a debugger, and has no time limit. Throws Error if it cannot be started,
// and Cancelled.
Ending supervise(Command command, Nanoseconds timeout, std::size_t most_bytes);

}  // namespace kerf
