// The entries of a run's or a result's context that bear on a verdict. All others only explain one.
#pragma once

#include <string>
#include <vector>

#include "base/comparison.hpp"

namespace kerf {

inline constexpr const char* source_hash_key = "source_hash";
inline constexpr const char* driver_build_key = "driver_build";
inline constexpr const char* icd_key = "icd";  // the file that --icd has named
inline constexpr std::string_view variable_prefix = "env.";

// Of the kernels that kerf has compiled for the result; empty if it has seen none.
std::string source_hash(const Result& result);

bool ran_in_virtual_machine(const Run& run);

// The variables that steer the result's driver, by their names, less those that only choose a
// device or a cache.
std::map<std::string, std::string> driver_settings(const Result& result);

// Whether it is a change of the driver's version or build, its compiler or its settings.
bool is_driver_change(const ContextChange& change);

std::vector<ContextChange> context_changes(const Run& base_run, const Result& base,
                                           const Run& fresh_run, const Result& fresh);

}  // namespace kerf
