// What the paired gate stores of a result: its build, and its pairs with the old side.
#pragma once

#include <array>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "base/run.hpp"
#include "results/store/database.hpp"

namespace kerf {

// Whether a result's build became its series' pin. `first` yields to an older pin, which a merge
// may bring to light.
enum class PinMove { none, first, moved };

constexpr auto spellings(PinMove /*tag*/) {
  return std::to_array<std::string_view>({"", "first", "moved"});
}

// What the old side is: the old build, or tonight's build under the driver's old settings.
enum class OldSide { build, settings };

constexpr auto spellings(OldSide /*tag*/) {
  return std::to_array<std::string_view>({"build", "settings"});
}

// `partly` means that a part of the old build could not be kept, so level pairs prove nothing.
enum class PairState { paired, same, partly, unpaired };

constexpr auto spellings(PairState /*tag*/) {
  return std::to_array<std::string_view>({"paired", "same", "partly", "unpaired"});
}

// One metric over the pairs. A counter that is negative tonight is negated.
struct PairFigures {
  std::vector<double> bases;       // the old side's values
  std::vector<double> log_ratios;  // of the new side's over those
};

struct PairRecord {
  PairState state = PairState::unpaired;
  std::string note;        // why it cannot clear the build, if so
  std::size_t cases = 1;   // that were paired together, and share the chance of a false alarm
  std::string base_build;  // its hash; empty for --baseline
  std::map<std::string, PairFigures> metrics;
};

using PairRecords = std::map<OldSide, PairRecord>;

void store_build(Database& database, ResultId result, const std::string& build, PinMove pin);
void store_pairs(Database& database, ResultId result, const PairRecords& records);
PairRecords read_pair_records(Database& database, ResultId result);

// The hash; empty if its build was not kept.
std::string read_build(Database& database, ResultId result);

// The results whose builds have taken the place of an earlier pin.
std::set<ResultId> read_moved_pins(Database& database);

struct KeptResult {
  ResultId result = 0;
  RunId run = 0;
  std::string case_name;
  std::string device_name;
  std::string driver_version;
  std::string build;
  PinMove pin = PinMove::none;
};

// The results with a build that may be a pin or become one: those that moved it under any of their
// run's drivers, that are in an accepted run, or that are flagged.
std::vector<KeptResult> read_pin_candidates(Database& database);

std::vector<KeptResult> read_kept_results(Database& database, RunId run);

}  // namespace kerf
