// The searches of `kerf tune`. They belong to no run, so no baseline or history sees them.
#pragma once

#include <vector>

#include "base/tuning.hpp"
#include "results/store/database.hpp"

namespace kerf {

// Sets its id, if it has none, and adds the evaluations from position `first` on. Those that are
// there get their present status.
void store_evaluations(Database& database, Tuning& tuning, std::size_t first);

// In place of an earlier one, which goes even if there is none now.
void store_winner(Database& database, const Tuning& tuning);

// The one that was added to last comes first. They have no evaluations and no winner yet.
std::vector<Tuning> read_tunings(Database& database);
void read_evaluations(Database& database, Tuning& tuning);

// Copies those that the target lacks, or has less of.
void merge_tunings(Database& source, Database& target);

}  // namespace kerf
