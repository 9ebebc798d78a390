// Makes a suite of the capture layer's records.
#pragma once

#include <map>
#include <vector>

#include "base/captured.hpp"
#include "sources/capture/record/record.hpp"
#include "sources/suite/parse/model.hpp"

namespace kerf::capture {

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

}  // namespace kerf::capture
