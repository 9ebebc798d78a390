#include "verdicts.hpp"

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include "console.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "gate/attempts.hpp"
#include "gate/nightly_gate.hpp"
#include "options.hpp"
#include "report/text.hpp"
#include "survey.hpp"

namespace kerf {

std::vector<Comparison> gate_night(Database& database, const Archive& archive, const Run& run,
                                   const Policy& policy, Flagging flagging) {
  const auto& runs = archive.runs();
  if (archive.branch() && std::none_of(runs.begin(), runs.end(), [&](const Run& each) {
        return each.branch == archive.branch();
      })) {
    warn(fmt::format("no run is on the main branch '{}'; check --main-branch and the policy",
                     *archive.branch()));
  }
  if (std::any_of(runs.begin(), runs.end(), [&](const Run& each) {
        return are_one_night(each, run) && !measure_one_commit(each, run);
      })) {
    warn(fmt::format("another commit has the key '{}' too; give each night its own --run-key",
                     run.key));
  }
  NightVerdicts verdicts = judge_against_history(database, archive, run, policy);
  if (flagging == Flagging::record && !verdicts.flags.empty()) {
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

std::string night_heading(const Archive& archive, const Run& run,
                          std::span<const Comparison> comparisons) {
  const auto on_launches =
      std::count_if(comparisons.begin(), comparisons.end(), [](const Comparison& each) {
        return each.metric == time_metric && each.basis == "launches";
      });
  const bool has_history =
      std::any_of(archive.runs().begin(), archive.runs().end(),
                  [&](const Run& each) { return archive.is_history_of(each, run); });
  const std::string where = archive.branch() ? " on " + printable(*archive.branch()) : "";
  std::string heading =
      has_history
          ? fmt::format("{} against its history{}\n", run_title(run), where)
          : fmt::format("{} has no earlier run{} to be held against\n", run_title(run), where);
  if (on_launches > 0) {
    heading += fmt::format(
        "the history of {} is short, so the spread of launches stands in for the noise between "
        "nights\n",
        counted(on_launches, "case"));
  }
  return heading;
}

void warn_of_idle_rules(const Policy& policy, std::span<const Comparison> comparisons) {
  std::set<std::string> known{"", time_metric, enqueue_metric};
  bool judged = false;
  for (const Comparison& each : comparisons) {
    known.insert(each.metric);
    if (const OwnMetric* kind = find_own_metric(each.metric)) known.emplace(kind->name);
    judged = judged || each.ratio;
  }
  for (const Rule& rule : policy.rules) {
    if (judged && known.insert(rule.metric).second) {
      warn(
          fmt::format("the policy names the metric '{}', which no case that it applies to has here",
                      rule.metric));
    }
  }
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
