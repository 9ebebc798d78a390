// Where each case was last measured on each device, under each driver version and source hash.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "base/run.hpp"
#include "results/store/database.hpp"

namespace kerf {

// The newest of the results that agree in the four names, and in being ok or not.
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

// `runs` and the results are oldest first.
std::vector<LatestResult> read_latest_results(Database& database, std::span<const Run> runs);

}  // namespace kerf
