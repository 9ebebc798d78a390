#include "gate/commit_range.hpp"

#include <cmath>

#include "core/launch_values.hpp"
#include "core/order_statistics.hpp"
#include "store/pairs.hpp"

namespace kerf {
namespace {

// A night's level as a logarithm, on a scale on which worse is higher. None if it cannot tell.
std::optional<double> level_of(Database& database, ResultId id, const Comparison& red,
                               const Result& tonight, const std::string& pinned_build) {
  const Result night = read_figures(database, id, true);
  const std::vector<double> values = launch_values(night, red);
  if (values.empty()) return std::nullopt;
  if (red.cause != Cause::code)
    return night.clock == tonight.clock ? std::optional(std::log(median(values))) : std::nullopt;
  // A night with another pin, or with none, lies at or before this pin.
  PairRecord record = read_pair_records(database, id)[OldSide::build];
  if (record.state == PairState::same || record.base_build != pinned_build) return 0;
  const std::vector<double>& ratios = record.metrics[red.metric].log_ratios;
  if (ratios.empty()) return std::nullopt;
  return red.is_inverted() ? -median(ratios) : median(ratios);
}

}  // namespace

void add_commit_range(Database& database, const HistoryIndex& index, const Run& run,
                      const Result& result, Comparison& red) {
  const std::string pinned_build =
      read_pair_records(database, result.id)[OldSide::build].base_build;
  red.first_bad_commit = run.commit;
  red.source = result.source;
  const auto tonight = level_of(database, result.id, red, result, pinned_build);
  // The commit of a --baseline is not known.
  if (!tonight || (red.cause == Cause::code && pinned_build.empty())) return;
  const double halfway = *tonight - std::abs(std::log(*red.ratio)) / 2;
  const std::vector<Entry> entries =
      index.entries(database, series_key(result, index.decisions().renames));
  for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
    const Run& night = index.run(entry->run);
    const auto level = index.is_history_of(night, run)
                           ? level_of(database, entry->result, red, result, pinned_build)
                           : std::nullopt;
    if (!level) continue;
    (*level > halfway ? red.first_bad_commit : red.last_good_commit) = night.commit;
    if (*level <= halfway) return;
  }
}

}  // namespace kerf
