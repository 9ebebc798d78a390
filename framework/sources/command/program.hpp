// A program that kerf runs as it is, and what one run of it shows.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "base/selection.hpp"
#include "runner/discovery.hpp"
#include "sources/command/tally/tally.hpp"
#include "sources/imports/file.hpp"

namespace kerf::command {

struct FigurePattern {
  Metric metric;  // with no value
  std::string pattern;
};

struct Program {
  Case whole;
  std::vector<std::string> words;  // the first is an absolute path
  Environment variables;           // beside the target's
  Path folder;                     // where it runs
  std::string typed;               // its command line, as the user has written it
  std::vector<FigurePattern> figures;
  std::vector<Path> watched;  // the folders in which kerf sees which files it uses

  // If set, this and a path are its last arguments, and what it reports there are its parts.
  std::string report_flag;
  std::string backend;          // the only one that it uses, if that is known
  std::string working_backend;  // one on which it has launched something and ended well
};

struct ProgramRun {
  std::optional<WorkerFault> fault;  // `skipped` if it has not run on the device
  Nanoseconds taken{};
  tally::Totals traced;
  std::vector<Metric> figures;
  std::vector<ImportedLaunch> reported;  // under `report_flag`
  std::vector<std::string> warnings;
  std::set<std::string> read;  // files, and the folders that it has written into
  std::set<std::string> written;
  std::string build_gap;
};

struct RunRequest {
  const Caller& caller;
  const Target& target;
  const MeasureOptions& options;
  Nanoseconds timeout;
  bool is_timed = true;  // else the tracers only note that their back ends were started
  bool notes_files = false;
};

// Throws only Cancelled.
ProgramRun run_program(const Program& program, const RunRequest& request);

// The fault of a run that used these back ends, and launched nothing on its own.
WorkerFault ran_elsewhere(std::set<std::string> backends, const std::string& own);

// Splits as a POSIX shell does, and expands nothing. Throws Error.
std::vector<std::string> split_command(std::string_view text);

// The path that an argument may name, as a whole or after its `=`.
std::string_view path_in(std::string_view argument);

// Those of its arguments, and the values of its variables, with lists taken apart.
std::vector<std::string> possible_paths(const Program& program);

// Adds those that the patterns pick from `printed`, or if there are none, those of the texts in
// `reports` that are in a known format. Throws Error if a pattern finds no number.
void read_figures(const Program& program, const std::string& printed,
                  const std::vector<std::string>& reports, ProgramRun& run);

}  // namespace kerf::command
