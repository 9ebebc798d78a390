// Google Benchmark has twice changed what its figures mean for a benchmark on several threads. kerf
// reads all versions as 1.9.5 means them: times of one iteration, and rates of all threads
// together.
#pragma once

#include "sources/imports/file.hpp"
#include "sources/imports/table.hpp"

namespace kerf {

// `row` is one of the launch's, and `context` its file's. Adds a warning, and leaves the figures,
// if those do not tell the version or the threads.
void correct_for_threads(ImportedLaunch& launch, const Fields& row, const Fields& context);

}  // namespace kerf
