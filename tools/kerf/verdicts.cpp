#include "verdicts.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "console.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "gate/nightly_gate.hpp"
#include "options.hpp"
#include "report/text.hpp"
#include "survey.hpp"

namespace kerf {

std::vector<Comparison> gate_night(Database& database, const Archive& archive, const Run& run,
                                   const Policy& policy) {
  NightVerdicts verdicts = judge_against_history(database, archive, run, policy);
  if (!verdicts.flags.empty()) {
    try {
      Database writable = DatabaseOption{database.path()}.open(Access::update);
      store_flags(writable, verdicts.flags);
    } catch (const Error& error) {
      warn(fmt::format("these regressions are not recorded, and so may enter the baseline: {}",
                       error.what()));
    }
  }
  return std::move(verdicts.comparisons);
}

std::string night_heading(const Run& run, std::span<const Comparison> comparisons) {
  std::size_t nights = 0;
  std::size_t on_launches = 0;
  for (const Comparison& each : comparisons) {
    nights = std::max(nights, each.evidence);
    if (each.metric == time_metric && each.basis == "launches") ++on_launches;
  }
  if (nights == 0)
    return run_title(run) + " has no earlier run on the main branch to be held against\n";
  std::string heading =
      fmt::format("{} against {}\n", run_title(run), counted(nights, "earlier run"));
  if (on_launches > 0) {
    heading += fmt::format(
        "the history of {} is short, so the spread of launches stands in for the noise between "
        "nights\n",
        counted(on_launches, "case"));
  }
  return heading;
}

void warn_if_incomplete(const Run& run) {
  if (!run.complete) {
    warn(fmt::format(
        "run {} is incomplete: it was cut off or is still going, so it lacks launches or cases",
        run.id));
  }
}

ExitStatus exit_status(const Run& run, std::span<const Comparison> comparisons) {
  const auto any = [&](auto test) {
    return std::any_of(comparisons.begin(), comparisons.end(), std::mem_fn(test));
  };
  if (any(&Comparison::is_lost) || any_fails_run(run.faults)) return ExitStatus::broken;
  return any(&Comparison::is_red) ? ExitStatus::regression : ExitStatus::fine;
}

}  // namespace kerf
