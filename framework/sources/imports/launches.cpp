// Turns Google Benchmark's rows into one launch for each benchmark.
#include <array>
#include <cmath>
#include <cstdio>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/metrics.hpp"
#include "base/order_statistics.hpp"
#include "base/program_cases.hpp"
#include "base/quantity.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "sources/imports/table.hpp"

namespace kerf {
namespace {

struct RowRole {
  std::string benchmark;  // the row's name, less an aggregate's suffix
  std::string aggregate;  // mean, median, BigO, ...; empty for a repetition
};

RowRole at_last_underscore(const std::string& name) {
  const std::size_t mark = name.rfind('_');
  if (mark == name.npos || mark == 0) return {name, ""};
  return {name.substr(0, mark), name.substr(mark + 1)};
}

std::optional<RowRole> stated_role(const Fields& row) {
  const std::string name = row.text("name");
  if (const std::string aggregate = row.text("aggregate_name"); !aggregate.empty()) {
    const std::size_t suffix = name.ends_with("_" + aggregate) ? aggregate.size() + 1 : 0;
    return RowRole{name.substr(0, name.size() - suffix), aggregate};
  }
  if (!row.has("run_type")) return std::nullopt;
  return row.text("run_type") == "aggregate" ? at_last_underscore(name) : RowRole{name, ""};
}

class RowsByName {
 public:
  explicit RowsByName(const std::vector<BenchmarkRow>& rows) {
    for (const BenchmarkRow& row : rows) rows_[row.fields.text("name")].push_back(&row.fields);
  }

  std::size_t count(const std::string& name) const {
    const auto found = rows_.find(name);
    return found == rows_.end() ? 0 : found->second.size();
  }

  // The aggregates of one benchmark all state the same iterations, but for the oldest stddev's 0.
  bool is_beside_mean(const std::string& benchmark, const std::string& name) const {
    if (count(benchmark + "_mean") == 0 || count(name) == 0) return false;
    const auto iterations = rows_.at(name).front()->number("iterations");
    return iterations == 0.0 ||
           iterations == rows_.at(benchmark + "_mean").front()->number("iterations");
  }

  bool has_aggregates(const std::string& benchmark) const {
    const std::string last = benchmark.substr(benchmark.rfind('/') + 1);
    const bool ends_in_argument =
        last != benchmark && (last.find_first_not_of("0123456789") == last.npos ||
                              last.find(':') != last.npos || last.ends_with("_time"));
    return count(benchmark) > 1 || ends_in_argument ||
           is_beside_mean(benchmark, benchmark + "_stddev") ||
           is_beside_mean(benchmark, benchmark + "_median");
  }

 private:
  std::map<std::string, std::vector<const Fields*>> rows_;
};

RowRole guessed_role(const std::string& name, const RowRole* previous, const RowsByName& rows) {
  static const std::set<std::string> statistics{"mean", "median", "stddev", "cv"};
  RowRole role = at_last_underscore(name);
  if (rows.count(name + "_mean") > 0 && rows.has_aggregates(name)) return {name, ""};
  if (statistics.contains(role.aggregate) && rows.has_aggregates(role.benchmark)) return role;
  if ((role.aggregate == "BigO" || role.aggregate == "RMS") &&
      rows.count(role.benchmark + "_BigO") > 0) {
    return role;
  }
  // The user's own statistics follow the library's.
  if (previous != nullptr && !previous->aggregate.empty()) {
    const std::string& benchmark = previous->benchmark;
    if (name.size() > benchmark.size() + 1 && name.starts_with(benchmark + "_") &&
        rows.is_beside_mean(benchmark, name)) {
      return {benchmark, name.substr(benchmark.size() + 1)};
    }
  }
  return {name, ""};
}

// One for each row. Old JSON and all CSV do not say which rows are aggregates, and a benchmark may
// itself be named `rolling_mean`; there, the rows around it decide.
std::vector<RowRole> roles_of(const std::vector<BenchmarkRow>& rows) {
  const RowsByName by_name(rows);
  std::vector<RowRole> roles;
  roles.reserve(rows.size());
  for (const BenchmarkRow& row : rows) {
    const auto stated = stated_role(row.fields);
    roles.push_back(stated ? *stated
                           : guessed_role(row.fields.text("name"),
                                          roles.empty() ? nullptr : &roles.back(), by_name));
  }
  return roles;
}

using LibraryVersion = std::array<int, 3>;

// Files state a version from 1.8.4 on, together with their schema's. A build that does not know its
// version states none, v0.0.0, or a tag of the project around it.
std::optional<LibraryVersion> library_version(const Fields& context) {
  if (!context.has("library_version") && !context.has("json_schema_version"))
    return context.has("num_cpus") ? std::optional(LibraryVersion{1, 8, 3}) : std::nullopt;
  const std::string text = context.text("library_version");
  LibraryVersion version{};
  auto& [first, second, third] = version;
  const char* digits = text.c_str() + (text.starts_with('v') ? 1 : 0);
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): four digits cannot overflow
  if (std::sscanf(digits, "%4d.%4d.%4d", &first, &second, &third) != 3 || first < 1) return {};
  return version;
}

// The library puts this last, but so may an argument that is called `threads`.
bool seems_threaded(const std::string& name) {
  const std::string_view last = std::string_view(name).substr(name.rfind('/') + 1);
  return last.starts_with("threads:") && parse_number<int>(last.substr(8)) > 1;
}

// Google Benchmark has twice changed what its figures mean for a benchmark on several threads. kerf
// reads all versions as 1.9.5 means them: times of one iteration, and rates of all threads
// together. If the file does not tell the version or the threads, they stay as they are.
void correct_for_threads(ImportedLaunch& launch, const Fields& row, const Fields& context) {
  const std::optional<double> threads = row.number("threads");
  constexpr double most_threads = 1e6;
  if (launch.outcome.status != Status::ok || row.has("kerf_clock") || threads > most_threads ||
      !(threads ? *threads > 1 : seems_threaded(launch.case_name))) {
    return;
  }
  const auto version = library_version(context);
  if (!threads || !version) {
    launch.outcome.warnings.emplace_back(
        "its time is kept as the file has it: Google Benchmark before 1.9 divides it by the "
        "threads, and the file does not tell whether that was done; JSON with a library_version "
        "does");
    return;
  }
  const auto has = [&](const char* part) {
    return launch.case_name.find(part) != std::string::npos;
  };
  const bool divided_times = *version < LibraryVersion{1, 9, 0};
  // A rate was taken over the sum of the threads' times, unless that time had been divided.
  const bool divided_rates =
      divided_times ? !has("/real_time/") && !has("/manual_time/") && !has("/process_time/")
                    : *version < LibraryVersion{1, 9, 5};
  if (!divided_times && !divided_rates) return;
  launch.stated_figures = figures_of(launch);
  for (Metric& metric : launch.outcome.metrics) {
    if ((divided_rates && metric.better == Better::higher) ||
        (divided_times && metric.name == cpu_time_metric && has("/process_time/")))
      metric.value *= *threads;
  }
  if (!divided_times) return;
  for (Times& sample : launch.samples) {
    for (const auto time : each_time) {
      if (auto& value = sample.*time) *value *= *threads;
    }
  }
  launch.outcome.context["real_time"] = fmt::format("multiplied by its {} threads", *threads);
}

using BenchmarkRows = std::vector<const BenchmarkRow*>;

// Nothing unless it is a time that sums and ratios can be taken of.
std::optional<double> nanoseconds_in(const Fields& row, const char* field) {
  static const std::map<std::string, double> units{
      {"", 1}, {"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}};
  const auto unit = units.find(row.text("time_unit"));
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
  return uses_manual_time(name) ? Clock::device : Clock::wall;
}

void add_repetition(ImportedLaunch& launch, const Fields& row) {
  const auto ns = nanoseconds_in(row, "real_time");
  if (!ns) {
    const std::string text = shortened(row.text("real_time"), 60);
    throw Error("its real_time is {}, and not a time", text.empty() ? "absent or NaN" : text);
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

// A value that is no time is the one figure of a case that has none.
void add_stated_values(ImportedLaunch& launch, const BenchmarkRows& rows) {
  const std::string unit = rows.front()->fields.text("kerf_unit");
  const auto nanoseconds = nanoseconds_in_unit(unit);
  std::vector<double> values;
  for (const BenchmarkRow* row : rows) {
    const double value = values.emplace_back(row->fields.number("kerf_value").value_or(0));
    if (row->fields.text("kerf_unit") != unit)
      throw Error("benchmark {} is there twice, in different units", launch.case_name);
    if (nanoseconds && !(value >= 0 && value * *nanoseconds < 1e18))
      throw Error("benchmark {}: {} {} is not a time", launch.case_name, value, unit);
    launch.samples.push_back(
        {.wall_ns = nanoseconds ? std::optional(value * *nanoseconds) : nanoseconds});
  }
  launch.outcome.clock = Clock::wall;
  launch.figure = in_usual_unit({launch.case_name, unit, direction_of(unit).value_or(Better::lower),
                                 median(std::move(values))});
  if (nanoseconds) return;
  launch.outcome.metrics = {*launch.figure};
  launch.outcome.metrics[0].name = "value";
  launch.outcome.context[figures_key] = "report";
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
  if (first.number("kerf_value")) {
    add_stated_values(launch, rows);
    return launch;
  }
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
  launch.mean_ns = nanoseconds_in(first, "kerf_mean");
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

std::vector<ImportedLaunch> launches_in(const BenchmarkTable& table) {
  const std::vector<BenchmarkRow>& rows = table.rows;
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
    correct_for_threads(launches.back(), kinds.at(best).front()->fields, table.context);
  }
  return launches;
}

}  // namespace kerf
