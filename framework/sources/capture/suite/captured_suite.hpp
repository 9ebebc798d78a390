// Makes a suite of the capture layer's records, or a C program that runs them with no kerf.
#pragma once

#include <map>
#include <vector>

#include "base/captured.hpp"
#include "sources/capture/record/record.hpp"
#include "sources/suite/parse/model.hpp"

namespace kerf::capture {

struct Recording {
  Configuration configuration;
  CapturedKernel kernel;
  std::vector<Dispatch> dispatches;  // by their numbers
  std::uint64_t order = 0;           // as in Counters
};

// In the order of their first dispatches. Throws Error.
std::vector<Recording> read_recordings(const Path& records);

struct CapturedCase {
  CapturedKernel kernel;
  suite::Benchmark benchmark;  // with paths from the suite's folder
  std::size_t bytes = 0;       // of all its arguments
  bool is_replayed = false;
  bool is_binary = false;
  // By position, the arrays that the kernel only stores to, as they would be if it wrote them
  // whole.
  std::map<std::size_t, suite::Argument> outputs;
};

void drop_check(suite::Argument& argument);

// Every configuration, the one with the most device time first, and one entry for each recorded
// dispatch. The sources and arrays of those move into `folder`.
std::vector<CapturedCase> read_cases(const Path& records, const Path& folder);

// `to_files` leads from where the suite lies to that folder.
std::string suite_of(const std::vector<const CapturedCase*>& cases, const std::string& to_files);

// Writes the program, the kernels and their data into a new `folder`. If some configurations have
// the size that `case_name` ends in, it takes those alone. Throws Error if none can be run.
void write_reproducer(const Path& records, const std::string& case_name, const Path& folder);

}  // namespace kerf::capture
