// Chooses the results whose launches and samples a report shows, and how many of the samples.
#pragma once

#include <map>
#include <span>

#include "store/database.hpp"
#include "views/overview.hpp"

namespace kerf {

// As Overview::sampled. If there are too many samples for a page, each launch keeps some at even
// ranks, its fastest and slowest among them. Cases that changed are thinned last.
std::map<ResultId, SampledResult> sample_results(Database& database,
                                                 std::span<const Comparison> comparisons,
                                                 std::span<const SeriesHistory> histories);

}  // namespace kerf
