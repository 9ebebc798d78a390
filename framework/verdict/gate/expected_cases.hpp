// Tells whether a run asked for a case of an earlier run, and for the file that held it.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <vector>

#include "base/result.hpp"
#include "base/run.hpp"
#include "results/history/series.hpp"

namespace kerf {

// Whether `fresh` should have a result like `base` of the run `earlier`, by what each asked for.
bool should_have_run(const Selector& fresh_selector, const Run& fresh, const Run& earlier,
                     const Result& base);

enum class SourceClaim {
  asked_for,
  left_out,  // the run took other files of its folder
  unrelated
};

// Several jobs may share a database, each with its own sources. A source that has only moved is
// known by the cases that it still has, and only for that are `earlier_results` read.
SourceClaim claim_on_source(const Run& run,
                            const std::map<SeriesKey, std::vector<const Result*>>& results,
                            const Result& earlier,
                            const std::function<std::span<const Result>()>& earlier_results,
                            const Renames& renames);

}  // namespace kerf
