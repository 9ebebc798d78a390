// Runs the jobs in examples/ci as GitHub and GitLab would, on the repository in the sandbox's
// `origin`. Each job gets a fresh checkout, so that only a cache carries anything over.
#pragma once

#include <string>

#include "support/sandbox.hpp"

namespace kerf::test {

struct JobOutcome {
  int code = 0;  // of the first step that failed
  std::string log;
};

class Runners : public Sandbox {
 protected:
  // `settings` stand for the variables that a user sets or is asked for.
  JobOutcome github(const std::string& file, const Environment& settings = {});
  // The commands of a job that runs only if a variable switches it on.
  static std::string script_of(const std::string& file, const std::string& job);
  JobOutcome gitlab(const std::string& name, const Environment& settings = {});

  // With kerf on PATH.
  Outcome shell(const std::string& folder, const std::string& script,
                Environment variables = {}) const;

  // Of the last job: a file that it published, or GitHub's "summary".
  std::string artifact(const std::string& name) const { return read("artifacts/" + name); }

  bool cache_works = true;  // else a job restores nothing, and is not told

 private:
  void start_job();
  void check_out() const;
  void publish(const std::string& file) const;
  void use_action(const std::string& action, const Environment& inputs) const;

  int jobs_ = 0;
};

}  // namespace kerf::test
