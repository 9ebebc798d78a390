// An ordinary Google Benchmark executable as a source of cases.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "base/case.hpp"
#include "base/quantity.hpp"
#include "base/system/supervision.hpp"
#include "runner/job.hpp"

namespace kerf {

struct Executable {
  std::string path;
  Cancellation cancellation;
  bool takes_seconds_suffix = true;              // as from version 1.8 on
  std::map<std::string, std::string> own_names;  // of its cases, whose names are valid UTF-8

  // Runs the one benchmark, and writes JSON to `report`.
  Command launch(const std::string& case_name, Nanoseconds min_time, std::size_t repetitions,
                 const std::string& report, const Environment& environment) const;
};

// Asks it for its benchmarks, and fills in the rest of `executable`. A name that it lists twice is
// one case. Throws WorkerFault, also if it is not Google Benchmark's.
std::vector<Case> list_benchmarks(Executable& executable, const Environment& environment,
                                  Nanoseconds timeout);

// Each launch is one process, from its start to its exit.
StartLaunch start_as_process(const Executable& executable);

// Throws WorkerFault unless it exited with 0.
void require_clean(const Ending& ending, Nanoseconds timeout);

}  // namespace kerf
