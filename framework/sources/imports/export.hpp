// Writes a run's results as Google Benchmark would.
#pragma once

#include <span>
#include <string>

#include "base/result.hpp"
#include "base/run.hpp"

namespace kerf {

// Tools match rows by name alone. So where results differ in more than their case, each name gets
// /driver:VERSION, /side:SIDE and, last, this suffix.
std::string device_suffix(const std::string& device);

// Each launch is a repetition.
std::string benchmark_json(const Run& run, std::span<const Result> results);

// Each result is a row.
std::string benchmark_csv(const Run& run, std::span<const Result> results);

}  // namespace kerf
