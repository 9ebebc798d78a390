// All that the page of `kerf report` shows.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "base/explanation.hpp"
#include "base/qualification.hpp"
#include "base/tuning.hpp"
#include "report/views/matrix.hpp"
#include "report/views/series_history.hpp"
#include "results/store/samples.hpp"

namespace kerf {

struct Overview {
  std::string kerf_version;
  std::vector<Run> runs;
  Run run;  // the one that is judged
  std::string heading;
  std::vector<Comparison> comparisons;
  std::vector<SeriesHistory> histories;
  // The new and base result of each comparison; of any other series, its last two.
  std::map<ResultId, SampledResult> sampled;
  std::vector<Matrix> matrices;  // of the devices, then of each one's drivers
  std::vector<Tuning> tunings;
  std::vector<Explanation> explanations;  // of the worst changes
  std::optional<Qualification> drivers;   // the newest `ab` run of drivers
  std::string drivers_heading;
};

// As Overview::sampled. If there are too many samples for a page, each launch keeps some at even
// ranks, its fastest and slowest among them. Cases that changed are thinned last.
std::map<ResultId, SampledResult> sample_results(Database& database,
                                                 std::span<const Comparison> comparisons,
                                                 std::span<const SeriesHistory> histories);

// Of each problem and device, the search that was added to last, whole.
std::vector<Tuning> latest_tunings(Database& database);

}  // namespace kerf
