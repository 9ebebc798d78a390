// Progress on stderr: a bar that redraws itself in a terminal, and a few plain lines in a log.
#pragma once

#include <chrono>
#include <cstddef>
#include <string>

namespace kerf {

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

}  // namespace kerf
