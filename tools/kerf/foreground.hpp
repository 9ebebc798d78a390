// This process as the library's caller, which shows progress and takes signals.
#pragma once

#include <chrono>
#include <cstddef>
#include <string>

#include "base/system/caller.hpp"

namespace kerf {

// On stderr: a bar that redraws itself in a terminal, and a few plain lines in a log.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  // A launch begins, and `left` of them remain, this one included.
  void advance(const std::string& subject, std::size_t left);

  // The same for other work, of which a few steps are not worth a line.
  void count(const std::string& step, std::size_t done, std::size_t total);

  // The same for an evaluation, of which a search that goes on may have `done` some before.
  void search(const std::string& standing, std::size_t done, std::size_t left);

  // Takes the bar away, so that something else can be printed.
  void clear();

 private:
  using Steady = std::chrono::steady_clock;

  void show(const std::string& step, std::size_t done, std::size_t left, const std::string& ending);

  bool on_terminal_;
  bool drawn_ = false;
  std::size_t done_ = 0;
  std::size_t latest_ = 0;
  std::size_t before_ = 0;  // steps that were done at `start_`
  Steady::time_point start_;
  Steady::time_point last_shown_;
};

// Its notes go to stderr, and a signal ends it at once.
Caller this_process();

// The same for a long call. While it lasts, progress is shown, and SIGINT, SIGTERM
// and SIGHUP cancel the call at the next point where stopping loses nothing.
class Foreground : public Caller {
 public:
  Foreground();
  ~Foreground();

 private:
  Progress progress_;
};

// The signal that has cancelled a call, or 0.
int received_signal();

}  // namespace kerf
