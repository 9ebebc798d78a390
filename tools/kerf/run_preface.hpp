// What a subcommand may do ahead of `kerf run`'s own work, so as to share all the rest of it.
#pragma once

#include <memory>

#include "command_line.hpp"
#include "options.hpp"
#include "runner/plan.hpp"

namespace kerf {

// As it stands, it is `kerf run`'s own.
class RunPreface {
 public:
  virtual ~RunPreface() = default;
  virtual void declare(CommandLine& line, Selection& selection) {
    declare_sources(line, selection);
  }

  // False if the command has done its job, and nothing is to be measured.
  virtual bool choose_cases(Selection& /*selection*/) { return true; }

  virtual void rehearse(const Plan& /*plan*/, MeasuringOptions& /*measuring*/) {}
};

std::unique_ptr<Subcommand> make_run_with(std::unique_ptr<RunPreface> preface);

}  // namespace kerf
