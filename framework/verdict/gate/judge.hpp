// The gate: from a snapshot of the history and tonight's results to verdicts, flags and pin moves.
// It knows no database and no process, and changes nothing.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <vector>

#include "base/policy.hpp"
#include "results/store/decisions.hpp"
#include "verdict/gate/causes.hpp"
#include "verdict/statistics/nightly.hpp"

namespace kerf {

// A result with its run and the pairs that it took part in.
struct Measurement {
  const Run* run;
  Result result;
  PairRecords pairs;
};

// The nights of one metric, oldest first, and the result that each stands for.
struct PastValues {
  std::vector<Night> nights;
  std::vector<ResultId> results;
};

struct KeptBuild {
  std::string hash;
  PinState pin = PinState::absent;
};

// One of tonight's results, and its series' past.
struct CaseNight {
  Measurement tonight;
  std::map<std::string, PastValues> past;  // by metric, as measured
  ResultId last = 0;                       // the baseline's newest result; 0 if it has none
  ResultId on_other_clock = 0;             // its first, if tonight is not on the clock of that
  const Acceptance* accepted = nullptr;    // the change with which the baseline starts
  bool is_accepted = false;                // this very night is
  bool has_had_other_driver = false;       // since its baseline began
  std::optional<KeptBuild> build;          // only while the run is being recorded
};

struct Snapshot {
  bool is_history = true;  // tonight's run counts towards later nights
  std::vector<CaseNight> cases;
  std::vector<Measurement> vanished;  // the last results of the series that it should have had
  bool lacks_shard = false;
  Flags flags;
  // Any earlier result of the same moment. A verdict needs only one or two of each series whole.
  std::function<const Measurement&(ResultId)> earlier;
};

struct PinnedBuild {
  ResultId result;
  std::string hash;
  PinMove move;
};

struct Judgement {
  std::vector<Comparison> comparisons;
  // The new ones, also of earlier nights that nobody had judged. They keep a result out of every
  // baseline, and a run that is no history has none of its own.
  Flags flags;
  std::vector<PinnedBuild> builds;
  std::set<ResultId> look_slower;  // against their history, so that more launches may help
};

Judgement judge(const Snapshot& snapshot, const Policy& policy);

}  // namespace kerf
