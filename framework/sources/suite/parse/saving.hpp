// Where a case saves its outputs.
#pragma once

#include "sources/suite/parse/model.hpp"

namespace kerf::suite {

// Throws Error if the file is one that the benchmark reads, or holds anything but an array.
Path save_path(const Written& name, const Benchmark& benchmark, const Scope& scope,
               const std::string& device);

// Throws Error if an output of this case could not be saved.
void check_saving(const Benchmark& benchmark, const Scope& scope);

}  // namespace kerf::suite
