// Where the results of one case on one device are, in every testbed and kind of run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "base/run.hpp"
#include "results/store/database.hpp"

namespace kerf {

struct Entry {
  ResultId result;
  RunId run;
};

struct StoredSeries {
  std::string case_name;
  std::string device_name;
  std::int64_t case_id = 0;
  std::int64_t device_id = 0;
  bool flagged = false;  // one of its results has a regression that is not accepted
};

// Its cost does not grow with the number of runs.
std::vector<StoredSeries> read_stored_series(Database& database);

// The last `most`, by rising run id.
std::vector<Entry> read_entries(Database& database, const StoredSeries& series, std::size_t most);

// Likewise, all or the first `most` from the run id `from` on.
std::vector<Entry> read_first_entries(Database& database, const StoredSeries& series, RunId from,
                                      std::optional<std::size_t> most);

// The newest of the results that agree in the four names, in being ok or not, and in their kind of
// run.
struct LatestResult {
  std::string case_name;
  std::string device_name;
  std::string driver_version;
  std::string source_hash;  // empty if the case builds no kernel
  bool ok = false;
  ResultId result = 0;
  Clock clock = Clock::device;
  std::int64_t case_order = 0;  // rises in the order in which cases were first stored
  // Positions among the runs: of this result, and of the oldest such result.
  std::size_t run = 0;
  std::size_t first_run = 0;
};

// Where each case was last measured on each device, under each driver version and source hash.
// `runs` and the results are oldest first.
std::vector<LatestResult> read_latest_results(Database& database, std::span<const Run> runs);

}  // namespace kerf
