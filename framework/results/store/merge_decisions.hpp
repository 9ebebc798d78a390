// Carries acceptances, flagged regressions and renames from one database into another.
#pragma once

#include <map>
#include <utility>

#include "results/store/copier.hpp"

namespace kerf {

// From a source's run and the number of a part of it, to the target's run that holds that part.
using Holders = std::map<std::pair<RunId, int>, RunId>;

// Where the two disagree, the outcome is the same whichever of them is the source.
void merge_decisions(Database& source, Database& target, Copier& copier, const Holders& holders);

}  // namespace kerf
