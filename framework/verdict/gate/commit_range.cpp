#include "verdict/gate/commit_range.hpp"

#include <algorithm>
#include <cmath>

#include "base/comparison.hpp"
#include "base/context.hpp"
#include "base/order_statistics.hpp"
#include "results/history/pins.hpp"

namespace kerf {
namespace {

// A night's level as a logarithm, on a scale on which worse is higher. None if it cannot tell.
// Its zero is the pinned build's level where pairs judge, and else tonight's.
std::optional<double> level_of(Database& database, ResultId id, const Comparison& red,
                               const Result& tonight, const std::string& pinned_build) {
  const Result night = read_result(database, id);
  if (launch_values(night, red).empty()) return std::nullopt;
  if (red.cause != Cause::code) {
    if (night.clock != tonight.clock) return std::nullopt;
    return std::log(median(launch_values(night, red)) / median(launch_values(tonight, red)));
  }
  PairRecord record = read_pair_records(database, id)[OldSide::build];
  if (record.base_build != pinned_build) return std::nullopt;
  if (record.state == PairState::same) return 0;
  const std::vector<double>& ratios = record.metrics[red.metric].log_ratios;
  if (ratios.empty()) return std::nullopt;
  return red.is_inverted() ? -median(ratios) : median(ratios);
}

void add_commit_range(Database& database, const HistoryIndex& index, const Run& run,
                      const Result& result, const KeptResult* pin, Comparison& red) {
  const std::string pinned_build =
      read_pair_records(database, result.id)[OldSide::build].base_build;
  red.commits = {.first_bad = run.commit, .source = result.source};
  for (const ParamOverride& change : run.selection.params) {
    if (find_param(result.definition.params, change.name) != nullptr)
      red.commits.options.push_back({"param", to_string(change)});
  }
  if (result.context.contains(icd_key))
    red.commits.options.push_back({icd_key, result.context.at(icd_key)});
  if (run.kind == RunKind::imported) red.commits.source.clear();  // it names no file to run
  const auto tonight = level_of(database, result.id, red, result, pinned_build);
  // The commit of a --baseline is not known.
  if (!tonight || (red.cause == Cause::code && pinned_build.empty())) return;
  const bool by_pairs = red.cause == Cause::code;
  const double halfway = *tonight - std::abs(std::log(red.ratio.value_or(1))) / 2;
  // Pairs are exact enough to show the first of several steps.
  const double bar = by_pairs ? std::min(halfway, std::log1p(red.threshold)) : halfway;
  std::vector<Entry> entries = index.entries(database, series_key(result, index.renames()));
  std::ranges::reverse(entries);
  for (const Entry& entry : entries) {
    const Run& night = index.run(entry.run);
    if (!index.is_history_of(night, run)) continue;
    const bool is_pin = by_pairs && pin != nullptr && entry.result == pin->result;
    const auto level =
        is_pin ? std::optional(0.0) : level_of(database, entry.result, red, result, pinned_build);
    if (!level) continue;
    (*level > bar ? red.commits.first_bad : red.commits.last_good) = night.commit;
    if (*level <= bar) return;
  }
}

}  // namespace

void add_commit_ranges(Database& database, const HistoryIndex& index, const Run& run,
                       std::span<Comparison> comparisons) {
  if (std::ranges::none_of(comparisons, &Comparison::is_red)) return;
  const Pins pins(database, index);
  for (Comparison& each : comparisons) {
    if (!each.is_red()) continue;
    const Result result = read_result(database, each.result);
    add_commit_range(database, index, run, result, pins.of(result, run), each);
  }
}

}  // namespace kerf
