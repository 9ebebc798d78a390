// Which of the runs with one key become one run, and what that run says.
#pragma once

#include <vector>

#include "store/parts.hpp"

namespace kerf {

// `parts` are all that have one key. A part stays a run of its own if a better attempt has measured
// any of its cases on the same device, or if it differs in commit, branch or number of shards.
// Needs a write transaction, and returns whether anything changed.
bool join_parts(Database& database, std::vector<Part>& parts);

}  // namespace kerf
