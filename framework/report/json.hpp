// Everything that kerf prints for programs. Each function returns one JSON document; docs/json.md
// lists the keys.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/advice.hpp"
#include "core/comparison.hpp"
#include "core/result.hpp"
#include "core/run.hpp"

namespace kerf {

std::string devices_json(std::span<const Device> devices);
std::string cases_json(std::span<const Case> cases);
std::string runs_json(std::span<const Run> runs, const std::map<RunId, StatusCounts>& counts);
std::string advice_json(std::span<const Advice> advice);
std::string noise_json(const NoiseReport& report);
std::string history_json(std::span<const SeriesHistory> histories);

// A run with its results, its verdicts, or both.
struct RunDocument {
  const Run* run = nullptr;
  const Run* base = nullptr;
  std::optional<std::span<const Result>> results;
  std::optional<std::span<const Comparison>> comparisons;
};
std::string run_json(const RunDocument& document);

// {"LIST": [{"FIRST": ..., "SECOND": ...}]}
std::string pairs_json(const char* list, const char* first, const char* second,
                       const std::vector<std::pair<std::string, std::string>>& pairs);

}  // namespace kerf
