// This process as the library's caller. Results go to stdout, and all else to stderr. Nothing on
// either is a command to a CI runner.
#pragma once

#include <chrono>
#include <cstddef>
#include <string>

#include "base/system/caller.hpp"

namespace kerf {

// Throws Error if stdout is full or closed. A reader that has left, as `head` does, is no error.
void print(const std::string& whole_lines);

// To stderr, for a command whose stdout is another program's.
void print_aside(const std::string& whole_lines);

// Both make the text printable.
void note(const std::string& text);
void warn(const std::string& text);

// Its notes go to stderr, and a signal ends it at once.
Caller this_process();

// The same for a long call. While it lasts, progress is shown, and SIGINT, SIGTERM
// and SIGHUP cancel the call at the next point where stopping loses nothing.
class Foreground : public Caller {
 public:
  Foreground();
  Foreground(const Foreground&) = delete;
  Foreground& operator=(const Foreground&) = delete;
  ~Foreground();

 private:
  using Steady = std::chrono::steady_clock;

  // On stderr: a bar that redraws itself in a terminal, and a few plain lines in a log. `left`
  // counts the present step too, and a search that goes on may have `done` some before this call.
  void show(const std::string& step, std::size_t done, std::size_t left, const std::string& ending);
  // Takes the bar away, so that something else can be printed.
  void clear();

  bool on_terminal_;
  bool drawn_ = false;
  std::size_t launches_ = 0;
  std::size_t latest_ = 0;
  std::size_t before_ = 0;  // steps that were done at `start_`
  Steady::time_point start_;
  Steady::time_point last_shown_;
};

// The signal that has cancelled a call, or 0.
int received_signal();

}  // namespace kerf
