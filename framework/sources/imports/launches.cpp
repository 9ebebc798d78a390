#include "sources/imports/launches.hpp"

#include <cmath>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/order_statistics.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "sources/imports/aggregates.hpp"
#include "sources/imports/threads.hpp"

namespace kerf {
namespace {

using BenchmarkRows = std::vector<const BenchmarkRow*>;

// Nothing unless it is a time that sums and ratios can be taken of.
std::optional<double> nanoseconds_in(const Fields& row, const char* field) {
  static const std::map<std::string, double> units{{"", 1},     {"ns", 1},   {"us", 1e3},
                                                   {"µs", 1e3}, {"ms", 1e6}, {"s", 1e9}};
  const auto unit = units.find(lower_case(row.text("time_unit")));
  if (unit == units.end()) {
    throw Error("its time_unit is {}, and not ns, us, ms or s",
                shortened(row.text("time_unit"), 60));
  }
  const double ns = row.number(field).value_or(-1) * unit->second;
  return ns >= 0 && ns < 1e18 ? std::optional(ns) : std::nullopt;
}

std::vector<Metric> counters_of(const BenchmarkRows& rows) {
  static const std::set<std::string> not_counters{"family_index", "per_family_instance_index",
                                                  "repetitions",  "repetition_index",
                                                  "threads",      "iterations",
                                                  "real_time",    cpu_time_metric};
  std::map<std::string, std::vector<double>> values;
  for (const BenchmarkRow* row : rows) {
    for (const auto& [name, value] : row->fields.all()) {
      if (!std::holds_alternative<double>(value) || not_counters.contains(name) || name.empty() ||
          name.starts_with(own_field_prefix) || std::abs(std::get<double>(value)) > 1e300) {
        continue;
      }
      // A policy means kerf's own times by these two.
      const bool taken = name == "time" || name == "enqueue";
      values[taken ? "counter:" + name : name].push_back(std::get<double>(value));
    }
    if (const auto ns = nanoseconds_in(row->fields, cpu_time_metric))
      values[cpu_time_metric].push_back(*ns);
  }
  std::vector<Metric> metrics;
  for (const auto& [name, each] : values) {
    const bool is_rate = name.ends_with("_per_second");
    metrics.push_back({name, name == cpu_time_metric ? "ns" : "",
                       is_rate ? Better::higher : Better::lower, median(each)});
  }
  return metrics;
}

Clock clock_of(const std::string& name, const Fields& row) {
  if (row.has("kerf_clock")) return parse_enum<Clock>(row.text("kerf_clock"));
  // Manual time is how that library is handed a device's event time.
  return (name + "/").find("/manual_time/") != name.npos ? Clock::device : Clock::wall;
}

void add_repetition(ImportedLaunch& launch, const Fields& row) {
  const auto ns = nanoseconds_in(row, "real_time");
  if (!ns) {
    const std::string text = shortened(row.text("real_time"), 60);
    throw Error("its real_time is {}, and not a time", text.empty() ? "absent or NaN"
                                                       : row.number("real_time")
                                                           ? text
                                                           : "the text '" + text + "'");
  }
  const Clock clock = launch.outcome.clock = clock_of(launch.case_name, row);
  Times& sample = launch.samples.emplace_back();
  (is_device_time(clock)  ? sample.device_ns
   : clock == Clock::span ? sample.span_ns
                          : sample.wall_ns) = ns;
  if (launch.samples.size() > limits::samples_in_launch) {
    throw Error("it is above the limit of {} repetitions", limits::samples_in_launch);
  }
}

ImportedLaunch launch_from(const std::string& name, const BenchmarkRows& rows) {
  const Fields& first = rows.front()->fields;
  ImportedLaunch launch{.case_name = name,
                        .device = first.text("kerf_device"),
                        .driver_version = first.text("kerf_driver_version")};
  LaunchOutcome& outcome = launch.outcome;
  for (const BenchmarkRow* row : rows) {
    if (row->fields.text("error_occurred") == "true") {
      outcome = {.status = Status::failed, .message = row->fields.text("error_message")};
      return launch;
    }
    if (row->fields.text("skipped") == "true")
      outcome = {.status = Status::skipped, .message = row->fields.text("skip_message")};
  }
  if (outcome.status != Status::ok) return launch;
  std::set<std::string> instances;
  for (const BenchmarkRow* row : rows) {
    try {
      add_repetition(launch, row->fields);
    } catch (const Error& error) {
      throw Error("line {}: benchmark {}: {}", row->line, name, error.what());
    }
    instances.insert(row->fields.text("family_index") + "/" +
                     row->fields.text("per_family_instance_index"));
  }
  outcome.metrics = counters_of(rows);
  if (first.has("kerf_statistic")) outcome.context["statistic"] = first.text("kerf_statistic");
  if (first.has("label")) outcome.context["label"] = first.text("label");
  if (instances.size() > 1) {
    outcome.warnings.emplace_back(
        "several benchmarks have this name, and their times are pooled; rename all but one");
  }
  if (first.number("real_time") == 0.0) {
    outcome.warnings.emplace_back("its time is zero, so its loop probably never ran");
  }
  return launch;
}

}  // namespace

std::vector<ImportedLaunch> launches_in(const std::vector<BenchmarkRow>& rows,
                                        const Fields& context) {
  const std::vector<RowRole> roles = roles_of(rows);
  std::vector<std::string> names;
  std::map<std::string, std::map<std::string, BenchmarkRows>> by_name;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const auto& [name, aggregate] = roles[at];
    if (name.empty()) throw Error("line {}: a benchmark has no name", rows[at].line);
    if (name.size() > limits::name_bytes) {
      throw Error("line {}: the name '{}' is above the limit of {} bytes", rows[at].line,
                  shortened(name, 60), limits::name_bytes);
    }
    if (!aggregate.empty() && aggregate != "median" && aggregate != "mean") continue;
    if (!by_name.contains(name)) names.push_back(name);
    by_name[name][aggregate].push_back(&rows[at]);
  }
  std::vector<ImportedLaunch> launches;
  for (const std::string& name : names) {
    const auto& kinds = by_name.at(name);
    const char* best = kinds.contains("") ? "" : kinds.contains("median") ? "median" : "mean";
    launches.push_back(launch_from(name, kinds.at(best)));
    correct_for_threads(launches.back(), kinds.at(best).front()->fields, context);
  }
  return launches;
}

}  // namespace kerf
