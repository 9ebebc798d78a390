// `kerf accept`: records intended changes, removals and renames.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "base/policy.hpp"
#include "base/run.hpp"
#include "base/selection.hpp"
#include "results/history/series.hpp"
#include "results/store/database.hpp"

namespace kerf {

struct AcceptanceNote {
  std::string reason;
  std::string made_at;
  bool only_noise = false;  // the flagged nights join the baseline, which otherwise stays as it is
};

// Starts the baseline of some series afresh with `run`, or with their own last night if it left
// them out. With a filter in `which`, they are all that match and are not broken in that run; with
// none, those that the gate finds regressed or missing in it. For noise, they are those with a flag
// in the last red period up to that run. Throws Error if there is none.
std::vector<Acceptance> accept_changes(Database& database, const HistoryIndex& index,
                                       const Run& run, const Selection& which, const Policy& policy,
                                       const AcceptanceNote& remark);

// Renames the case `from` with its modes and kernels, or else each case whose name continues it
// after a slash. Returns the old and new names, and throws Error if there is none.
std::vector<std::pair<std::string, std::string>> accept_rename(Database& database,
                                                               const HistoryIndex& index,
                                                               const std::string& from,
                                                               const std::string& to,
                                                               const AcceptanceNote& remark);

}  // namespace kerf
