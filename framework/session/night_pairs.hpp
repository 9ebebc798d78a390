// The paired part of a night: keeps tonight's builds, gives each case an old side where it has one,
// and stores what came of that. For this folder's own use.
#pragma once

#include "results/history/pins.hpp"
#include "runner/plan.hpp"
#include "session/old_builds.hpp"
#include "verdict/gate/paired_gate.hpp"

namespace kerf::session {

class NightPairs {
 public:
  // Throws Error if a --baseline cannot be listed.
  NightPairs(const Caller& caller, const RunOptions& options, const Policy& policy, Plan& plan,
             std::span<const Listing> listings);

  // Finds the pins of the run that has begun. False if no case has anything to be paired with.
  bool find_pins(Database& database, const Run& run);

  // A group for each case that needs pairs of this kind, its old side first. Every case must have
  // had a launch, which shows the files of its build.
  std::vector<JobGroup> groups(OldSide side);

  // The stopping rule for those groups.
  bool wants_more(const JobGroup& group) const;

  // Takes in the groups once they are measured.
  void conclude(OldSide side, const std::vector<JobGroup>& groups);

  // Whether pairs have settled if its code is slower.
  bool is_paired(const Job& job) const;

  // Stores the pairs and the builds, and moves the pins.
  void store(Database& database, const Run& run);

 private:
  struct NightCase {
    std::optional<Result> pinned;  // the result whose build is the pin
    std::string pinned_build;
    const OldBuild* old = nullptr;
    PairRecords records;
    bool needs_new_pin = false;  // the old one is of no more use
  };

  struct TonightsBuild {
    Build files;
    std::string hash;  // empty if it is not kept
  };

  const TonightsBuild& build_of(const Listing& listing);
  std::optional<Job> old_build_job(const Job& job, NightCase& own);
  std::optional<Job> old_settings_job(const Job& job, const NightCase& own);
  void conclude_builds(const Job& old, const Job& fresh, NightCase& own);
  PinMove pin_move(const Job& job, const NightCase& own, bool looks_slow) const;
  void warn_of_unpaired() const;

  const Caller& caller_;
  const RunOptions& options_;
  const Policy& policy_;
  Plan& plan_;
  OldBuilds old_builds_;
  BuildReader reader_;
  bool keeps_builds_ = false;
  std::map<const Job*, NightCase> cases_;
  std::map<const Listing*, TonightsBuild> builds_;
  std::deque<Job> old_jobs_;
  std::size_t paired_together_ = 1;
};

}  // namespace kerf::session
