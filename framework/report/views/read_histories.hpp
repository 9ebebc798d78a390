// `kerf history`: each series' points, with the steps and drift in them.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/selection.hpp"
#include "report/views/series_history.hpp"
#include "results/history/series.hpp"
#include "results/store/database.hpp"

namespace kerf {

using CommitRanks = std::map<std::string, std::size_t>;

// Points follow the order of their commits where `ranks` has every one of them, and else their
// dates. A change of clock is never taken for a step.
std::vector<SeriesHistory> read_histories(Database& database, const HistoryIndex& index,
                                          const Selection& which,
                                          const std::optional<std::string>& testbed,
                                          const CommitRanks& ranks);

}  // namespace kerf
