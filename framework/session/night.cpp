#include "session/night.hpp"

#include <algorithm>
#include <filesystem>

#include "base/context.hpp"
#include "base/git/repository.hpp"
#include "base/program_cases.hpp"
#include "base/text.hpp"
#include "report/text.hpp"
#include "verdict/gate/warnings.hpp"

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

void spell_sources_for_bisect(const Caller& caller, const Database& database,
                              const PolicyOptions& given, std::vector<Comparison>& comparisons) {
  if (std::ranges::none_of(comparisons, &Comparison::is_red)) return;
  const auto root = Repository{caller}.try_to_ask({"rev-parse", "--show-toplevel"});
  for (Comparison& each : comparisons) {
    std::error_code unknown;
    std::vector<Param>& options = each.commits.options;
    if (database.path() != default_database) options.push_back({"db", database.path()});
    if (given.file) options.push_back({"policy", *given.file});
    for (auto& [name, file] : options) {
      if (root && name != "param" && !(name == icd_key && file.starts_with('/')))
        file = std::filesystem::proximate(file, *root, unknown);
    }
    if (given.enqueue_threshold && each.metric == enqueue_metric)
      options.push_back(
          {"enqueue-threshold", fmt::format("{:.10g}%", 100 * *given.enqueue_threshold)});
    std::string& source = each.commits.source;
    // `kerf bisect` runs a command in the repository's root.
    if (is_command_source(source)) {
      if (!root || !std::filesystem::equivalent(*root, ".", unknown)) source.clear();
      continue;
    }
    if (root && !source.empty() && source != built_in_source)
      source = std::filesystem::proximate(std::filesystem::absolute(source), *root, unknown);
    if (source == built_in_source || source.starts_with("..") || source.starts_with('/'))
      source.clear();
  }
}

}  // namespace

Conclusion Outcome::conclusion() const {
  if (error) std::rethrow_exception(error);
  const bool is_lost = comparisons ? std::ranges::any_of(*comparisons, &Comparison::is_lost)
                                   : results && any_broken(*results);
  if (is_lost || any_fails_run(run.faults)) return Conclusion::broken;
  return comparisons && std::ranges::any_of(*comparisons, &Comparison::is_red)
             ? Conclusion::regression
             : Conclusion::fine;
}

void present_night(const Caller& caller, Database& database, const HistoryIndex& index,
                   const Run& run, const PolicyOptions& given, const Policy& policy,
                   std::vector<Comparison> comparisons, Outcome& outcome) {
  spell_sources_for_bisect(caller, database, given, comparisons);
  warn_of_hidden_history(database, index, run, comparisons, caller.observer);
  warn_of_verdicts(database, run, policy, comparisons, caller.observer);
  outcome.heading = night_heading(index, run, comparisons);
  outcome.comparisons = std::move(comparisons);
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
