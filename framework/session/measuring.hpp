// The uses that measure: run, exec, ab and noise. Each throws Error if it cannot begin.
#pragma once

#include <array>

#include "session/options.hpp"
#include "sources/kernel_file/flags.hpp"

namespace kerf::session {

struct MeasuringOptions {
  Selection selection{.cache = CacheMode::warm};
  DriverOptions drivers;
  MeasureOptions measure;
  PolicyOptions policy;
  std::optional<std::size_t> launches;  // exactly so many
  // A run fits into it as a whole. A comparison of two sides adds no pairs after it.
  std::optional<Nanoseconds> budget;
  bool concurrent = false;  // does not wait for other kerf processes
};

struct RunOptions : MeasuringOptions {
  StoreOptions store;
  std::string key;
  std::size_t threads = 1;  // separate GPUs at the same time
  bool compare = false;
  // With `compare` or either of these, the run keeps its builds and is paired against the old ones.
  std::optional<std::string> builds;  // their folder, if it is not the one beside the database
  std::vector<std::string> baseline;  // sources to pair against in place of the pinned builds

  bool pairs() const { return compare || builds || !baseline.empty(); }
};

Outcome run(const Caller& caller, const RunOptions& options);

// Runs a kernel file in place of the selection's sources.
Outcome exec(const Caller& caller, const ExecFlags& flags, RunOptions options);

// The suite that `exec` would run. It is written to `file`, if one is given.
std::string emit_suite(const Caller& caller, const ExecFlags& flags,
                       const std::optional<std::string>& file);

struct SideOptions {
  std::vector<std::string> sources;
  std::optional<std::string> icd;  // then the side has this driver alone
  std::vector<std::string> backends;
  Environment variables;
  std::string folder;                 // where its workers start, if not in the working folder
  std::string checkout;               // that `folder` is a copy of
  std::optional<std::string> python;  // an interpreter, or the folder of its environment
};

struct AbOptions : MeasuringOptions {
  std::array<SideOptions, 2> sides;
  StoreOptions store;
  std::string reproducers = "kerf-reproducers";  // the folder for a driver's vendor
};

// Measures two sides in turns, and judges the second. If they do not differ, each of the options'
// drivers is a side.
Outcome ab(const Caller& caller, const AbOptions& options);

struct NoiseOptions : MeasuringOptions {
  std::size_t trials = 5;
};

// Compares the selection with itself.
NoiseReport noise(const Caller& caller, const NoiseOptions& options);

}  // namespace kerf::session
