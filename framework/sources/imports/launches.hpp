// Turns Google Benchmark's rows into one launch for each benchmark.
#pragma once

#include <vector>

#include "sources/imports/file.hpp"
#include "sources/imports/table.hpp"

namespace kerf {

// In the order of their first rows. Throws Error, with the line, for a row with no name or time.
std::vector<ImportedLaunch> launches_in(const std::vector<BenchmarkRow>& rows,
                                        const Fields& context);

}  // namespace kerf
