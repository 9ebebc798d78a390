// Reads a result's samples back.
#pragma once

#include "core/result.hpp"
#include "core/sampled_result.hpp"
#include "store/database.hpp"

namespace kerf {

// A launch that has no time on the result's clock is left out, and so is such a sample.
SampledResult read_sampled(Database& database, ResultId id);

}  // namespace kerf
