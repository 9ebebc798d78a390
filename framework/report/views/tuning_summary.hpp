// What follows from a search's evaluations and its winner.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "base/tuning.hpp"
#include "results/store/database.hpp"

namespace kerf {

// Each parameter's share in the differences between the settings, the largest first. Empty if too
// few settings worked.
std::vector<std::pair<std::string, double>> axis_shares(const Tuning& tuning);

// Of each problem and device, the search that was added to last, whole.
std::vector<Tuning> latest_tunings(Database& database);

}  // namespace kerf
