// The band in which a series' nights lie between its changes.
#pragma once

#include <span>
#include <vector>

#include "analysis/steps.hpp"
#include "core/strand.hpp"

namespace kerf {

// `medians` has one value a night, and `changes` are those of the same nights. Each band is a 95%
// prediction interval, which odd nights barely widen. A stretch that is too short has none.
std::vector<NoiseBand> noise_bands(std::span<const double> medians, const Changes& changes);

}  // namespace kerf
