// Verdicts as a table for each device.
#include <fmt/core.h>

#include "base/order_statistics.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "report/table.hpp"
#include "report/text.hpp"
#include "report/verdict_wording.hpp"

namespace kerf {
namespace {

// If most of a device's cases are slower, takes them out of `rows` and gives one row for all.
std::optional<std::vector<std::string>> fold_slowdown(ComparisonRows& rows) {
  const auto is_slower = [](const Comparison* each) {
    return each->metric == time_metric && each->is_red();
  };
  std::vector<double> ratios;
  std::size_t judged = 0;
  for (const Comparison* each : rows) {
    if (each->metric == time_metric && each->ratio) ++judged;
    if (is_slower(each)) ratios.push_back(*each->ratio);
  }
  if (ratios.size() < 4 || 2 * ratios.size() <= judged) return std::nullopt;
  const Comparison& worst = **std::ranges::find_if(rows, is_slower);
  const bool has_one_cause = std::ranges::all_of(
      rows, [&](const Comparison* each) { return !is_slower(each) || each->cause == worst.cause; });
  if (!has_one_cause || worst.cause == Cause::code) return std::nullopt;
  const std::string cause = worst.cause ? fmt::format("cause: {}; ", to_string(*worst.cause)) : "";
  std::erase_if(rows, is_slower);
  return {{fmt::format("{} of {} cases", ratios.size(), judged), time_metric, "", "",
           format_change(median(ratios)), "", to_string(Verdict::regression),
           cause + fmt::format(
                       "the device slowed down as a whole, by {} to {}; --all lists the cases",
                       format_change(quantile(ratios, 0)), format_change(quantile(ratios, 1)))}};
}

std::string device_text(const std::string& title, ComparisonRows rows, bool every_row) {
  std::string text = fmt::format("\n{}\n", printable(title));
  const std::vector<ContextChange> shared = shared_changes(rows);
  if (!shared.empty()) text += fmt::format("also changed: {}\n", printable(changes_text(shared)));

  Table table({"case", "metric", ">base", ">new", ">change", "interval", "verdict", "note"});
  if (!every_row) {
    if (const auto folded = fold_slowdown(rows)) table.add(*folded);
    std::erase_if(rows, [](const Comparison* each) { return !stands_out(*each); });
  }
  for (const Comparison* each : rows) {
    table.add({each->case_name, each->metric, value_cell(*each, each->base),
               value_cell(*each, each->value), change_cell(*each), interval_cell(*each),
               verdict_cell(*each), remarks_cell(*each, shared)});
  }
  return text + table.text();
}

}  // namespace

std::string comparisons_text(std::span<const Comparison> comparisons, bool every_row) {
  std::string text;
  for (const auto& [title, rows] : by_device(worst_first(comparisons)))
    text += device_text(title, rows, every_row);
  if (const auto commands = bisect_commands(comparisons); !commands.empty())
    text += fmt::format("\n{}\n  {}\n", bisect_advice, join(commands, "\n  "));
  return text + fmt::format("\n{}\n", tally_of(comparisons));
}

std::string failing_faults_text(const Run& run) {
  std::vector<std::string> subjects;
  for (const Fault& fault : run.faults) {
    if (fault.fails_run) subjects.push_back(printable(fault.subject));
  }
  return subjects.empty() ? ""
                          : fmt::format("the run fails, as it lacks {}\n", join(subjects, ", "));
}

}  // namespace kerf
