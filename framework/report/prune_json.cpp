#include "report/prune_json.hpp"

#include "report/json_values.hpp"

namespace kerf {

std::string prune_json(const PruneSummary& summary) {
  return dump({{"removed", summary.removed},
               {"run_ids", summary.run_ids},
               {"needed_runs", summary.needed_runs},
               {"samples", summary.samples},
               {"results_losing_samples", summary.results_losing_samples},
               {"results_losing_launch_metrics", summary.results_losing_launch_metrics},
               {"bytes_before", summary.bytes_before},
               {"bytes_after", summary.bytes_after}});
}

}  // namespace kerf
