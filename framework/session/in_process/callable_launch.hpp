// Launches of the calling program's functions, in the form that the scheduler takes.
#pragma once

#include <memory>

#include "runner/job.hpp"
#include "session/in_process/callables.hpp"

namespace kerf::in_process {

// It traces the process's commands while it lives. A second one in a process throws Error.
class CallableLaunches {
 public:
  explicit CallableLaunches(const Options& options);
  ~CallableLaunches();

  // The first iteration and the warm-up. The launch adds to `timed`, and throws what a callable
  // does.
  std::unique_ptr<ActiveLaunch> start(const Callables& callables, const LaunchSettings& settings,
                                      Timed& timed);

 private:
  struct Watch;

  Clock clock_;
  std::unique_ptr<Watch> watch_;
};

}  // namespace kerf::in_process
