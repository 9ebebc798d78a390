// Histories that sit on clearly separate levels, as after an improvement that nobody accepted.
#pragma once

#include <optional>
#include <vector>

#include "analysis/nightly.hpp"

namespace kerf {

// The history with its lower levels raised to the highest that it held for three nights or more.
// Taken for noise, the distance between them would excuse a night far slower than any before.
// Nothing if there is only one level.
std::optional<std::vector<Night>> on_highest_level(const std::vector<Night>& history);

}  // namespace kerf
