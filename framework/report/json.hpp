// Everything that kerf prints for programs. Each function returns one JSON document;
// docs/results.md lists the keys.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/advice.hpp"
#include "base/comparison.hpp"
#include "base/result.hpp"
#include "base/run.hpp"
#include "report/run_document.hpp"
#include "report/views/matrix.hpp"
#include "report/views/series_history.hpp"

namespace kerf {

std::string devices_json(std::span<const Device> devices);
std::string cases_json(std::span<const Case> cases);
std::string runs_json(std::span<const Run> runs, std::map<RunId, StatusCounts> counts);
std::string advice_json(std::span<const Advice> advice);
std::string noise_json(const NoiseReport& report);
std::string matrices_json(std::span<const Matrix> matrices);

// In pieces, a series on each line: a year of a large suite is too much to hold as one document.
void write_history_json(std::span<const SeriesHistory> histories,
                        const std::function<void(const std::string&)>& write);

// {"LIST": [{"FIRST": ..., "SECOND": ...}]}
std::string pairs_json(const char* list, const char* first, const char* second,
                       const std::vector<std::pair<std::string, std::string>>& pairs);

}  // namespace kerf
