// Shows and saves what an iteration has left in an array.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "suite/resident.hpp"

namespace kerf::suite {

// Its first `count` elements. None for an array that seems to be a mere input.
std::optional<std::string> shown_values(const Resident& resident, std::size_t count);

// Throws Error, and writes nothing, if the file is one that the benchmark reads.
void save_output(const Resident& resident, const Benchmark& benchmark, const Scope& scope,
                 const DeviceInfo& device);

// Throws Error if an output of this case could not be saved.
void check_saving(const Benchmark& benchmark, const Scope& scope);

}  // namespace kerf::suite
