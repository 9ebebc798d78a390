// What one run of a program gives to each of its cases.
#pragma once

#include <unordered_map>

#include "runner/attempt.hpp"
#include "sources/command/program.hpp"

namespace kerf::command {

class RunParts {
 public:
  RunParts(const Program& program, ProgramRun made);

  // The costliest first, within the limit.
  std::vector<Case> cases() const;

  // For a run with no fault. `doubt` says why the device's timer cannot be believed, if so.
  Attempt of_whole(Clock clock, const std::string& doubt) const;
  Attempt of_kernel(const Case& part, Clock clock, const std::string& doubt) const;
  Attempt of_reported(const Case& part) const;

  const ProgramRun run;

 private:
  Case case_of(const tally::KernelTotals& kernel) const;
  std::string why_untimed(const std::string& doubt) const;

  const Program& program_;
  std::unordered_map<std::string, const tally::KernelTotals*> kernels_;  // by their cases' names
};

}  // namespace kerf::command
