#include "report/speedups.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/add_absent.hpp"
#include "base/compared_cases.hpp"
#include "base/comparison.hpp"
#include "base/quantity.hpp"
#include "base/spelling.hpp"
#include "verdict/gate/sides.hpp"

namespace kerf {
namespace {

std::string times_cell(double factor) { return format_number(factor) + "×"; }

SpeedupRow row_among(const Result& result, std::span<const Result* const> rivals) {
  SpeedupRow row{.problem = without_function(result.definition).name,
                 .function = function_of(result.definition),
                 .status = result.status,
                 .note = first_line(result.message)};
  if (result.status != Status::ok) return row;
  const auto is_on_wall = [](const Result* each) {
    return each->status == Status::ok && each->clock == Clock::wall;
  };
  Clock clock = std::ranges::any_of(rivals, is_on_wall) ? Clock::wall : result.clock;
  const auto baseline = result.context.find(baseline_key);
  for (const Result* base : rivals) {
    if (baseline != result.context.end() && function_of(base->definition) == baseline->second)
      row.speedup = speedup_between({base, &result, ratios_between(*base, result)}, clock);
  }
  if (row.speedup) clock = row.speedup->clock;
  row.note = clock == Clock::wall ? "wall time" : result.message.empty() ? "" : "warning";
  row.time_ns = time_on(clock, medians_of(result));
  row.bytes = result.bytes;
  row.flops = result.flops;
  if (const auto errors = measured_values(result, error_metric); !errors.empty())
    row.error = std::ranges::max(errors);
  return row;
}

}  // namespace

std::vector<std::pair<std::string, double>> mean_speedups(std::span<const SpeedupRow> rows) {
  std::vector<std::string> functions;
  for (const SpeedupRow& row : rows) add_absent(functions, {row.function});
  std::vector<std::pair<std::string, double>> means;
  for (const std::string& function : functions) {
    double sum = 0;
    double count = 0;
    for (const SpeedupRow& row : rows) {
      if (row.function != function) continue;
      sum += row.speedup ? std::log(row.speedup->factor) : std::nan("");
      ++count;
    }
    if (!std::isnan(sum)) means.emplace_back(function, std::exp(sum / count));
  }
  return means;
}

Table speedup_table(std::span<const SpeedupRow> rows) {
  Table table({"problem", "function", "status", ">time", ">speed-up", "interval", ">GB/s",
               ">TFLOP/s", ">error", "note"});
  const auto rate = [](const std::optional<double>& amount, const SpeedupRow& row, double unit) {
    const auto value = per_nanosecond(amount, row.time_ns);
    return value ? format_number(*value / unit) : "";
  };
  for (const SpeedupRow& row : rows) {
    const auto& speedup = row.speedup;
    table.add({row.problem, row.function, to_string(row.status), time_cell(row.time_ns),
               speedup ? times_cell(speedup->factor) : "",
               speedup && speedup->low && speedup->high
                   ? format_number(*speedup->low) + " to " + format_number(*speedup->high)
                   : "",
               rate(row.bytes, row, 1), rate(row.flops, row, 1000),
               row.error ? fmt::format("{:.1e}", *row.error) : "", row.note});
  }
  if (rows.empty() || rows.front().problem == rows.back().problem) return table;
  for (const auto& [function, mean] : mean_speedups(rows))
    table.add({"geometric mean", function, "", "", times_cell(mean), "", "", "", "", ""});
  return table;
}

std::vector<SpeedupRow> speedup_rows(std::span<const Result> results, const Device& device) {
  std::vector<const Result*> own;
  std::map<std::string, std::vector<const Result*>> problems;
  for (const Result& each : results) {
    if (each.device != device || each.side != Side::only || !has_tag(each.definition, function_tag))
      continue;
    problems[without_function(each.definition).name].push_back(own.emplace_back(&each));
  }
  std::vector<SpeedupRow> rows;
  rows.reserve(own.size());
  for (const Result* each : own)
    rows.push_back(row_among(*each, problems.at(without_function(each->definition).name)));
  return rows;
}

}  // namespace kerf
