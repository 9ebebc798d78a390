// The runs that people have taken out of the history. A merge gives runs new ids and joins them, so
// a withdrawal names each shard of its run by its key and start.
#pragma once

#include <string>

#include "base/run.hpp"
#include "results/store/database.hpp"

namespace kerf {

void withdraw_run(Database& database, RunId run, const std::string& reason, const std::string& now);
void restore_run(Database& database, RunId run, const std::string& now);

// Of two decisions on one run, the later holds.
void merge_withdrawals(Database& source, Database& target);

}  // namespace kerf
