// Puts a stored run before the gate: reads the snapshot, and writes what follows from the verdicts.
#pragma once

#include "results/history/series.hpp"
#include "verdict/gate/judge.hpp"

namespace kerf {

using KeptBuilds = std::map<ResultId, KeptBuild>;

// It writes nothing. Each regression gets its range of commits. `builds` are those of a run that is
// being recorded, and may move pins.
Judgement judge_stored(Database& database, const HistoryIndex& index, const Run& run,
                       const Policy& policy, const KeptBuilds& builds = {});

// The flags, the builds and the pins' moves, in one transaction.
void store_judgement(Database& database, const Judgement& judgement);

}  // namespace kerf
