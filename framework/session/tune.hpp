// tune: searches each problem's settings on each device, and proves the winner.
#pragma once

#include "base/tuning.hpp"
#include "report/tunings.hpp"
#include "runner/search/search.hpp"
#include "runner/tuning/problem.hpp"
#include "session/measuring.hpp"

namespace kerf::session {

// Its `budget` is for the whole call, and it takes no `launches` and no `policy`.
struct TuneOptions : MeasuringOptions {
  std::string database = default_database;
  tuning::AxisChoices axes;
  search::Strategy strategy = search::Strategy::model;
  std::uint64_t seed = 1;
  // For each problem and device, those of a stopped search included. With neither this nor a budget
  // they are 100, or all if the search is exhaustive.
  std::optional<std::size_t> evaluations;
  std::optional<std::size_t> compile_jobs;  // else one for each core, up to 8
  bool fresh = false;                       // it takes nothing from stored searches
  bool unchecked = false;                   // outputs may differ from the default setting's
  std::vector<std::string> files;           // for the winners, each as its extension says
  ExecFlags kernel;                         // for a source that is a kernel file
};

TuneOutcome tune(const Caller& caller, TuneOptions options);

// Makes the selection keep just the winners that a JSON file of `tune` names.
void select_winners(const std::string& file, Selection& selection);

}  // namespace kerf::session
