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

// The winner as a compiler takes it: the defines that it was built with, and then TUNED_NAME for
// each part of its setting that is not among them, such as a local size.
std::vector<Param> defines_of(const Tuning& tuning);

// In capitals, with `_` in place of all that a macro's name cannot hold.
std::string macro_name(const std::string& text);

// Of each problem and device, the search that was added to last, whole.
std::vector<Tuning> latest_tunings(Database& database);

}  // namespace kerf
