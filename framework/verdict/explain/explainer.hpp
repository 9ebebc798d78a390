// Gathers what differs between the two results of a comparison.
#pragma once

#include <span>

#include "base/explanation.hpp"
#include "base/system/caller.hpp"
#include "results/builds/build_folder.hpp"
#include "results/history/series.hpp"

namespace kerf {

// `run` is the judged one. A comparison of `kerf ab` finds its sides there.
std::vector<Explanation> explain_comparisons(const Caller& caller, Database& database,
                                             const HistoryIndex& index, const BuildFolder& builds,
                                             std::span<const Comparison* const> comparisons,
                                             RunId run, bool with_assembly);

}  // namespace kerf
