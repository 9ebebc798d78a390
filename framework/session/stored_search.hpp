// One search of `tune`, which stores each evaluation as it is made. For this folder's own use.
#pragma once

#include "results/store/database.hpp"
#include "runner/scheduler.hpp"
#include "session/tune.hpp"

namespace kerf::session {

// `job` is of the problem's default setting. It goes on with a stored search, if the code, the
// axes, the driver, the strategy and the seed are all the same.
Tuning search_and_store(const Caller& caller, const TuneOptions& options, Database& database,
                        WorkerPools& pools, const tuning::Problem& problem, Job job,
                        Deadline deadline);

}  // namespace kerf::session
