// Two sides measured in turns until their verdicts are clear: the work of `ab` and of `noise`.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/comparison.hpp"
#include "core/policy.hpp"
#include "core/run.hpp"
#include "options.hpp"
#include "runner/observer.hpp"
#include "runner/plan.hpp"

namespace kerf {

struct SideOptions {
  std::vector<std::string> sources;
  std::optional<std::string> icd;  // then the side has this driver alone
  std::vector<std::string> backends;
  Environment variables;
};

struct MatchOptions {
  DriverOptions drivers;
  MeasuringOptions measuring;
  PolicyOptions policy;
  std::optional<Nanoseconds> budget;
  void declare(CommandLine& line, Selection& selection);
};

struct MatchOutcome {
  std::vector<Result> results;
  std::vector<Comparison> comparisons;
  TimeSpent spent;
};

class Match {
 public:
  // Finds both sides' cases and devices, and sets the run's faults and selection. Throws Error if
  // they have no device in common, or if the working folder hides a file of one side's suite.
  Match(const std::array<SideOptions, 2>& sides, const MatchOptions& options, Run& run);

  const Policy& policy() const { return policy_; }

  // Measures from scratch each time.
  MatchOutcome play(const Observer& observer) const;

 private:
  struct Team {
    std::vector<Listing> listings;
    std::vector<Target> targets;  // each faces the other team's at the same position
    Plan plan;
  };

  const MatchOptions& options_;
  Policy policy_;
  std::array<Team, 2> teams_;
};

}  // namespace kerf
