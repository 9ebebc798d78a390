// Tells Google Benchmark's measured rows from the aggregates that it computes over them.
#pragma once

#include <string>
#include <vector>

#include "sources/imports/table.hpp"

namespace kerf {

struct RowRole {
  std::string benchmark;  // the row's name, less an aggregate's suffix
  std::string aggregate;  // mean, median, BigO, ...; empty for a repetition
};

// One for each row. Old JSON and all CSV do not say which rows are aggregates, and a benchmark may
// itself be named `rolling_mean`; there, the rows around it decide.
std::vector<RowRole> roles_of(const std::vector<BenchmarkRow>& rows);

}  // namespace kerf
