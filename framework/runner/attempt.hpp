// How one launch ended, and how that enters its job's result.
#pragma once

#include <string>
#include <vector>

#include "base/quantity.hpp"
#include "base/result.hpp"
#include "runner/worker.hpp"

namespace kerf {

struct Attempt {
  LaunchOutcome outcome;
  std::vector<Times> samples;
  std::string output;
  Nanoseconds cost{};  // the time that kerf waited for it
  std::string brief;   // of the fault that ended it, if one did
  Times ratio;  // over the first side that it took turns with: each time's median over the slices
  bool has_own_host_times = false;  // whatever its clock, so that it needs no untraced pass

  void end_by(const WorkerFault& fault);
};

// Adds a warning to the second try, if the first was broken. A wrong result stands.
void note_retry(Attempt& second, const LaunchOutcome& first);

void add_context(Result& result, const LaunchOutcome& outcome);

// True if the attempt added a launch.
bool absorb(Result& result, const Attempt& attempt, bool drop_throttled = false);

}  // namespace kerf
