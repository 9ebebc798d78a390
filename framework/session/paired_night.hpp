// Measures a night whose cases take turns with their old builds, and keeps tonight's builds. For
// this folder's own use.
#pragma once

#include "results/store/database.hpp"
#include "runner/plan.hpp"
#include "runner/scheduler.hpp"
#include "session/old_builds.hpp"
#include "verdict/gate/stored_night.hpp"

namespace kerf::session {

struct PairedNight {
  const Caller& caller;
  const RunOptions& options;
  const Policy& policy;
  OldBuilds& old_builds;
  Plan& plan;
  WorkerPools& pools;
  const Observer& observer;
};

struct PairedOutcome {
  std::set<ResultId> settled;  // pairs have shown whether their code is slower
  KeptBuilds builds;
};

// Gives each case the launches of `plain`, or pairs in their place, and stores the pairs with the
// run, which has begun.
PairedOutcome measure_paired(const PairedNight& night, const Schedule& plain, Database& database,
                             const Run& run);

}  // namespace kerf::session
