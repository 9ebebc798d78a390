#include "session/night.hpp"

#include <algorithm>
#include <filesystem>

#include "base/git/repository.hpp"
#include "base/text.hpp"
#include "report/text.hpp"
#include "session/inputs.hpp"
#include "verdict/gate/accounting.hpp"
#include "verdict/gate/causes.hpp"
#include "verdict/gate/conclusion.hpp"

namespace kerf::session {
namespace {

std::string night_heading(const HistoryIndex& index, const Run& run,
                          std::span<const Comparison> comparisons) {
  const auto on_launches = std::ranges::count_if(comparisons, [](const Comparison& each) {
    return each.metric == time_metric && each.basis == Basis::launches;
  });
  const bool has_history = std::ranges::any_of(
      index.runs(), [&](const Run& each) { return index.is_history_of(each, run); });
  const std::string where = index.branch() ? " on " + printable(*index.branch()) : "";
  const bool has_pairs = std::ranges::any_of(
      comparisons, [](const Comparison& each) { return each.basis == Basis::pairs; });
  std::string heading =
      has_pairs ? fmt::format("{} in pairs with the old build, and against its history{}\n",
                              run_title(run), where)
      : has_history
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

void spell_sources_for_bisect(const Caller& caller, std::vector<Comparison>& comparisons) {
  if (std::ranges::none_of(comparisons, &Comparison::is_red)) return;
  const auto root = Repository{caller}.try_to_ask({"rev-parse", "--show-toplevel"});
  for (Comparison& each : comparisons) {
    std::error_code unknown;
    if (root && !each.source.empty() && each.source != built_in_source)
      each.source =
          std::filesystem::proximate(std::filesystem::absolute(each.source), *root, unknown);
    if (each.source == built_in_source || each.source.starts_with("..") ||
        each.source.starts_with('/'))
      each.source.clear();
  }
}

void record_flags(const Caller& caller, const std::string& path, const Flags& flags) {
  try {
    Database writable = open_database(caller, path, Access::update);
    store_flags(writable, flags);
  } catch (const Error& error) {
    caller.observer.warn(fmt::format(
        "these regressions are not recorded, and so may enter the baseline: {}", error.what()));
  }
}

}  // namespace

Conclusion Outcome::conclusion() const {
  if (error) std::rethrow_exception(error);
  if (comparisons) return conclude(run, *comparisons);
  return (results && any_broken(*results)) || any_fails_run(run.faults) ? Conclusion::broken
                                                                        : Conclusion::fine;
}

void judge_night(const Caller& caller, Database& database, const std::vector<Run>& shards,
                 const Policy& policy, Flagging flagging, Outcome& outcome) {
  const HistoryIndex index(database, policy.main_branch);
  std::vector<Comparison> all;
  for (const Run& shard : shards) {
    const Run& run = index.run(shard.id);
    require_main_branch(index, run);
    const NightVerdicts own = judge_run(database, index, run, policy);
    if (flagging == Flagging::record && !own.flags.empty())
      record_flags(caller, database.path(), own.flags);
    warn_of_hidden_history(database, index, run, own.comparisons, caller.observer);
    outcome.heading += night_heading(index, run, own.comparisons);
    all.insert(all.end(), own.comparisons.begin(), own.comparisons.end());
  }
  spell_sources_for_bisect(caller, all);
  warn_of_idle_rules(policy, all, caller.observer);
  warn_of_unmatched_rules(database, shards.front(), policy, caller.observer);
  warn_of_open_verdicts(all, caller.observer);
  outcome.comparisons = std::move(all);
}

void require_measurements(Outcome& outcome, const DriverOptions& drivers) {
  try {
    if (!outcome.error && outcome.conclusion() == Conclusion::fine)
      refuse_if_all_skipped(*outcome.results, drivers.required);
  } catch (const Error&) {
    outcome.error = std::current_exception();
  }
}

}  // namespace kerf::session
