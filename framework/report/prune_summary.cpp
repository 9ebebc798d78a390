#include "report/prune_summary.hpp"

#include <fmt/core.h>

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "report/json_values.hpp"
#include "report/text.hpp"

namespace kerf {

std::string prune_plan_text(const PruneSummary& plan) {
  std::string text = plan.is_empty() ? "nothing to remove\n" : "to remove:\n";
  for (const Run& run : plan.runs) text += "  " + run_title(run) + "\n";
  if (plan.samples > 0) {
    text +=
        fmt::format("  {} of {}; their launches and times stay\n", counted(plan.samples, "sample"),
                    counted(plan.results_losing_samples, "older result"));
  }
  if (plan.results_losing_launch_metrics > 0) {
    text += fmt::format("  the metrics of single launches of {}; their medians stay\n",
                        counted(plan.results_losing_launch_metrics, "old result"));
  }
  const auto size = [](std::uintmax_t bytes) { return format_bytes(static_cast<double>(bytes)); };
  if (plan.spare_build_bytes > 0)
    text += fmt::format("  {} of builds that no pin needs\n", size(plan.spare_build_bytes));
  if (plan.needed_build_bytes > 0)
    text += fmt::format("to keep, for pins: {} of builds\n", size(plan.needed_build_bytes));
  if (plan.needed_runs > 0) {
    text += fmt::format("to keep, for baselines and acceptances: {}\n",
                        counted(plan.needed_runs, "older run"));
  }
  return text;
}

std::string prune_json(const PruneSummary& summary) {
  return dump({{"removed", summary.removed},
               {"run_ids", array_of(summary.runs, [](const Run& run) { return Json(run.id); })},
               {"needed_runs", summary.needed_runs},
               {"samples", summary.samples},
               {"results_losing_samples", summary.results_losing_samples},
               {"results_losing_launch_metrics", summary.results_losing_launch_metrics},
               {"bytes_before", summary.bytes_before},
               {"bytes_after", summary.bytes_after},
               {"spare_build_bytes", summary.spare_build_bytes},
               {"needed_build_bytes", summary.needed_build_bytes}});
}

}  // namespace kerf
