// Ctrl-C and SIGTERM as an exception, thrown at the next point where stopping loses nothing.
#pragma once

#include <exception>

namespace kerf {

class Interrupted : public std::exception {
 public:
  explicit Interrupted(int signal) : signal_(signal) {}
  const char* what() const noexcept override { return "interrupted"; }
  int signal() const { return signal_; }

 private:
  int signal_;
};

// From here on SIGINT, SIGTERM and SIGHUP only leave a mark, which every long wait must check.
void defer_interrupts();

// They end the process again. A mark that was left stays.
void resume_interrupts();

bool was_interrupted();
void throw_if_interrupted();

}  // namespace kerf
