// Sides measured in turns until their verdicts are clear. For this folder's own use.
#pragma once

#include "base/policy.hpp"
#include "results/history/series.hpp"
#include "runner/plan.hpp"
#include "session/measuring.hpp"

namespace kerf::session {

class AbSession {
 public:
  // Finds the sides' cases and devices, and sets the run's faults and selection. Throws Error if
  // they have no device in common, or if the working folder hides a file of one side's suite.
  AbSession(const Caller& caller, std::span<const SideOptions> sides,
            const MeasuringOptions& options, Run& run);

  const Policy& policy() const { return policy_; }

  // Whether the sides have the same devices, and not only one each.
  bool has_same_devices() const;

  // Of two sides, from scratch each time. The outcome's run has only its time.
  Outcome measure(const Observer& observer, const Renames& renames = {}) const;

  // The same for any number that differ in their driver. It writes into the folder for the vendor.
  Outcome measure_drivers(const Observer& observer, const Path& reproducers) const;

 private:
  struct SidePlan {
    std::vector<Listing> listings;
    std::vector<Target> targets;             // each faces the other sides' at the same position
    std::optional<TemporaryFolder> scratch;  // for what shows its driver to an executable
    Plan plan;
    Path checkout;  // of which it is a copy, if it is one
  };

  using Jobs = std::vector<std::vector<Job>>;  // of each side

  void plan_side(std::size_t position, const SideOptions& side, const Selection& selection);
  Jobs fresh_jobs() const;
  std::vector<JobGroup> groups_of(Jobs& jobs, const Renames& names) const;

  const Caller& caller_;
  const MeasuringOptions& options_;
  Policy policy_;
  MeasureOptions measure_;
  std::vector<SidePlan> sides_;
};

}  // namespace kerf::session
