// Verdicts as a table for each device.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/order_statistics.hpp"
#include "core/quantity.hpp"
#include "core/spelling.hpp"
#include "core/text.hpp"
#include "report/table.hpp"
#include "report/text.hpp"

namespace kerf {
namespace {

using Rows = std::vector<const Comparison*>;

constexpr std::array worst_first{Verdict::broken,      Verdict::missing,      Verdict::regression,
                                 Verdict::improvement, Verdict::inconclusive, Verdict::added,
                                 Verdict::unchanged};

// The rows that the table shows unasked, and that its summary counts.
bool stands_out(const Comparison& each) { return each.metric == time_metric || each.has_changed(); }

bool is_worse(const Comparison* left, const Comparison* right) {
  const auto rank = [](const Comparison* each) {
    return std::pair(std::find(worst_first.begin(), worst_first.end(), each->verdict),
                     each->verdict == Verdict::regression ? -*each->ratio : 0.0);
  };
  return rank(left) < rank(right);
}

std::string value_cell(const Comparison& each, const std::optional<double>& value) {
  return value ? format_value(*value, each.unit) : "";
}

// What changed for every case of a device is said once, above its table.
std::vector<ContextChange> shared_changes(const Rows& rows) {
  std::optional<std::vector<ContextChange>> shared;
  for (const Comparison* each : rows) {
    if (!each->ratio && each->changes.empty()) continue;
    if (!shared) shared = each->changes;
    std::erase_if(*shared, [&](const ContextChange& change) {
      return std::count(each->changes.begin(), each->changes.end(), change) == 0;
    });
  }
  return shared.value_or(std::vector<ContextChange>());
}

std::vector<std::string> row_of(const Comparison& each, const std::vector<ContextChange>& shared) {
  std::vector<ContextChange> own = each.changes;
  std::erase_if(
      own, [&](const auto& change) { return std::count(shared.begin(), shared.end(), change); });
  std::vector<std::string> notes{each.message.substr(0, each.message.find('\n'))};
  if (each.verdict == Verdict::inconclusive && each.ratio) {
    notes.push_back(each.detectable ? fmt::format("would show {}", format_change(*each.detectable))
                                    : "too few launches to tell");
  }
  notes.push_back(changes_text(own));
  for (const MetricChange& moved : each.moved) {
    if (!moved.exact && !each.has_changed()) continue;  // with no change to explain, it is noise
    notes.push_back(fmt::format("{} {} → {}", moved.name, format_value(moved.before, moved.unit),
                                format_value(moved.after, moved.unit)));
  }
  std::erase(notes, "");
  return {each.case_name,
          each.metric,
          value_cell(each, each.base),
          value_cell(each, each.value),
          each.ratio ? format_change(*each.ratio) : "",
          each.ratio_low ? fmt::format("{} to {}", format_change(*each.ratio_low),
                                       format_change(*each.ratio_high))
                         : "",
          to_string(each.verdict) + (each.muted ? " (muted)" : ""),
          join(notes, "; ")};
}

// If most of a device's cases are slower, takes them out of `rows` and gives one row for all.
std::optional<std::vector<std::string>> fold_slowdown(Rows& rows) {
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
  std::erase_if(rows, is_slower);
  return {{fmt::format("{} of {} cases", ratios.size(), judged), time_metric, "", "",
           format_change(median(ratios)), "", to_string(Verdict::regression),
           fmt::format("the device slowed down as a whole, by {} to {}; --all lists the cases",
                       format_change(quantile(ratios, 0)), format_change(quantile(ratios, 1)))}};
}

std::string device_text(Rows rows, bool every_row) {
  const Comparison& first = *rows.front();
  const std::string driver = first.driver_version.empty() ? "" : ", driver " + first.driver_version;
  std::string text = fmt::format("\n{}\n", printable(first.device_name + driver));
  const std::vector<ContextChange> shared = shared_changes(rows);
  if (!shared.empty()) text += fmt::format("also changed: {}\n", printable(changes_text(shared)));

  Table table({"case", "metric", ">base", ">new", ">change", "interval", "verdict", "note"});
  if (!every_row) {
    if (const auto folded = fold_slowdown(rows)) table.add(*folded);
    std::erase_if(rows, [](const Comparison* each) { return !stands_out(*each); });
  }
  std::stable_sort(rows.begin(), rows.end(), is_worse);
  for (const Comparison* each : rows) table.add(row_of(*each, shared));
  return text + table.text();
}

std::string summary_text(std::span<const Comparison> comparisons) {
  std::vector<std::string> tally;
  for (const Verdict verdict : worst_first) {
    const auto count =
        std::count_if(comparisons.begin(), comparisons.end(), [&](const Comparison& each) {
          return each.verdict == verdict && stands_out(each) && !each.muted;
        });
    const bool is_noun = verdict == Verdict::regression || verdict == Verdict::improvement;
    if (count == 0) continue;
    tally.push_back(is_noun ? counted(count, to_string(verdict))
                            : fmt::format("{} {}", count, to_string(verdict)));
  }
  const auto muted =
      std::count_if(comparisons.begin(), comparisons.end(),
                    [](const Comparison& each) { return each.muted && stands_out(each); });
  if (muted > 0) tally.push_back(fmt::format("{} muted", muted));
  return fmt::format("\n{}\n", tally.empty() ? "nothing to compare" : join(tally, ", "));
}

}  // namespace

std::string changes_text(std::span<const ContextChange> changes) {
  const auto shown = [](const std::string& value) {
    return value.empty() ? "(unset)" : shortened(value, 60);
  };
  std::vector<std::string> parts;
  for (const ContextChange& change : changes) {
    parts.push_back(
        change.key == "source_hash"
            ? "the kernel source (source_hash)"
            : fmt::format("{} {} → {}", change.key, shown(change.before), shown(change.after)));
  }
  return join(parts, "; ");
}

std::string comparisons_text(std::span<const Comparison> comparisons, bool every_row) {
  std::map<std::pair<std::string, std::string>, Rows> devices;
  for (const Comparison& each : comparisons)
    devices[{each.device_name, each.driver_version}].push_back(&each);
  std::string text;
  for (const auto& [device, rows] : devices) text += device_text(rows, every_row);
  return text + summary_text(comparisons);
}

}  // namespace kerf
