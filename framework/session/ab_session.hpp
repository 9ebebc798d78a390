// Two sides measured in turns until their verdicts are clear. For this folder's own use.
#pragma once

#include "base/policy.hpp"
#include "results/history/series.hpp"
#include "runner/plan.hpp"
#include "session/measuring.hpp"

namespace kerf::session {

class AbSession {
 public:
  // Finds both sides' cases and devices, and sets the run's faults and selection. Throws Error if
  // they have no device in common, or if the working folder hides a file of one side's suite.
  AbSession(const Caller& caller, const std::array<SideOptions, 2>& sides,
            const MeasuringOptions& options, Run& run);

  const Policy& policy() const { return policy_; }

  // From scratch each time. The outcome's run has only its time.
  Outcome measure(const Observer& observer, const Renames& renames = {}) const;

 private:
  struct SidePlan {
    std::vector<Listing> listings;
    std::vector<Target> targets;  // each faces the other side's at the same position
    Plan plan;
  };

  const Caller& caller_;
  const MeasuringOptions& options_;
  Policy policy_;
  MeasureOptions measure_;
  std::array<SidePlan, 2> sides_;
};

}  // namespace kerf::session
