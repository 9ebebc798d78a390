// Fills the program caches from several workers at once, so that launches find their kernels built.
#pragma once

#include <span>

#include "runner/job.hpp"

namespace kerf {

// For those of the jobs that run only kerf's host code, whose setups cannot disturb each other. A
// failure is left for the job's own launch to find. Nothing may be measured meanwhile. It does
// nothing where that would gain little.
void compile_ahead(WorkerPools& pools, std::span<const Job* const> jobs);

}  // namespace kerf
