// What the gate has flagged, and what people have accepted or withdrawn.
#pragma once

#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/result.hpp"
#include "base/run.hpp"
#include "results/store/database.hpp"

namespace kerf {

struct Acceptance {
  std::string case_name;
  std::string device_name;
  RunId run = 0;
  bool restarts = true;  // the baseline begins with that run; else the flags were only noise
  std::string reason;
  std::string accepted_at;
  std::optional<std::string> undone_at;
};

// By result and metric: how many times worse than its baseline it was.
using Flags = std::map<std::pair<ResultId, std::string>, double>;

struct Decisions {
  std::vector<Acceptance> acceptances;
  std::vector<Acceptance> undone;
  std::map<std::string, std::string> renames;  // old name to new
  Flags flags;                                 // those not accepted
  Flags noise;                                 // those accepted as noise
};

Decisions read_decisions(Database& database);

// A flag that is there already, accepted or not, stays as it is.
void store_flags(Database& database, const Flags& flags);

// Lifts the flags of the `settled` results.
void store_acceptance(Database& database, const Acceptance& acceptance,
                      std::span<const ResultId> settled);

struct Undone {
  std::string reason;
  std::vector<std::pair<std::string, std::string>> series;   // cases and devices
  std::vector<std::pair<std::string, std::string>> renames;  // old and new names
};

// All that the last `kerf accept` has stored. Throws Error if nothing stands.
Undone undo_last_acceptance(Database& database, const std::string& now);

// Those that an acceptance had lifted which is now undone.
void restore_flags(Database& database);

void store_rename(Database& database, const std::string& old_name, const std::string& new_name,
                  const std::string& reason, const std::string& accepted_at);

// A merge gives runs new ids and joins them, so a withdrawal names each shard of its run by its key
// and start.
void withdraw_run(Database& database, RunId run, const std::string& reason, const std::string& now);
void restore_run(Database& database, RunId run, const std::string& now);

}  // namespace kerf
