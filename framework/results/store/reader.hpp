// Reads runs and results back.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/result.hpp"
#include "base/run.hpp"
#include "results/store/database.hpp"

namespace kerf {

// Oldest first, by date.
std::vector<Run> read_runs(Database& database);

// How many results of each status every run has.
std::map<RunId, StatusCounts> count_results(Database& database);

// In the order in which they were first stored.
std::vector<Result> read_results(Database& database, RunId run);

Result read_result(Database& database, ResultId id);

// The id under which a result that this process has measured is stored.
ResultId find_result(Database& database, RunId run, const Result& result);

// The last one stored that is ok, of a case on a device of this name.
std::optional<Result> read_newest_result(Database& database, const std::string& case_name,
                                         const std::string& device, const std::string& testbed);

RunId run_of_result(Database& database, ResultId id);
Status status_of_result(Database& database, ResultId id);

// One for each launch that has the metric. None if `unit` is given, and no launch has it in that.
std::vector<double> read_metric_values(Database& database, ResultId id, const std::string& metric,
                                       const std::optional<std::string>& unit);

Context read_context(Database& database, std::int64_t id);

// Another process has pruned or merged it away since its id was read.
Error result_is_gone(const Database& database, ResultId id);

}  // namespace kerf
