// This process as the library's caller.
#pragma once

#include "base/system/caller.hpp"
#include "progress.hpp"

namespace kerf {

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
