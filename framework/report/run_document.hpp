// A run with its results, its verdicts or both, and the formats for programs that it can take.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "base/explanation.hpp"
#include "base/qualification.hpp"
#include "base/result.hpp"
#include "base/run.hpp"

namespace kerf {

struct RunDocument {
  const Run* run = nullptr;
  const Run* base = nullptr;
  std::optional<std::span<const Result>> results;
  std::optional<std::span<const Comparison>> comparisons;
  std::string heading;     // whole lines on what the verdicts hold the run against
  bool every_row = false;  // as in comparisons_text
  std::span<const Explanation> explanations;  // for Markdown
  const Qualification* drivers = nullptr;
};

std::string run_json(const RunDocument& document);

// For a pull-request comment or a job summary. Where there are verdicts, they stand for the
// results.
std::string run_markdown(const RunDocument& document);

// One test for each case on each device. Those that set the exit status fail.
std::string run_junit(const RunDocument& document);

}  // namespace kerf
