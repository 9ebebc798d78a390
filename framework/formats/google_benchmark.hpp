// Reads the JSON that Google Benchmark writes with --benchmark_out.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "core/launch.hpp"

namespace kerf {

// One benchmark's repetitions, which are the samples of one launch.
struct ImportedLaunch {
  std::string case_name;
  LaunchOutcome outcome;
  std::vector<Times> samples;
};

struct BenchmarkFile {
  std::optional<std::chrono::system_clock::time_point> date;
  std::string executable;  // without its folder
  Context context;         // host, cpu_count, ...
  std::vector<ImportedLaunch> launches;
};

// Throws Error with the file and the cause.
BenchmarkFile read_google_benchmark(const std::string& path);

}  // namespace kerf
