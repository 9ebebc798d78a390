#include "sources/imports/export.hpp"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <numeric>
#include <set>
#include <utility>

#include "base/order_statistics.hpp"
#include "base/quantity.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "sources/imports/file.hpp"
#include "sources/imports/table.hpp"

namespace kerf {
namespace {

using ExportRow = nlohmann::ordered_json;

std::vector<std::string> export_names(std::span<const Result> results) {
  std::map<std::pair<std::string, Side>, std::set<std::string>> versions;
  std::set<std::string> devices;
  std::set<Side> sides;
  for (const Result& result : results) {
    const std::string device = device_name(result.device.id);
    versions[{device, result.side}].insert(result.device.driver_version);
    devices.insert(device);
    sides.insert(result.side);
  }
  std::vector<std::string> names;
  for (const Result& result : results) {
    const std::string device = device_name(result.device.id);
    std::string& name = names.emplace_back(result.definition.name);
    if (versions[{device, result.side}].size() > 1)
      name += "/driver:" + result.device.driver_version;
    if (sides.size() > 1) name += "/side:" + to_string(result.side);
    if (devices.size() > 1) name += device_suffix(device);
  }
  return names;
}

// Pruning leaves only the result's median of the library's own figure.
std::optional<double> cpu_time_of(const Result& result, const Launch& launch) {
  if (launch.medians.enqueue_ns) return launch.medians.enqueue_ns;
  const auto among = [](const std::vector<Metric>& metrics) -> std::optional<double> {
    for (const Metric& metric : metrics) {
      if (metric.name == cpu_time_metric) return metric.value;
    }
    return std::nullopt;
  };
  const auto own = among(launch.metrics);
  return own ? own : among(median_metrics(result));
}

// Adds to `row` one launch, or the medians of all. A counter never displaces another field.
void add_figures(ExportRow& row, const Result& result, const Launch& launch) {
  const bool ok = result.status == Status::ok;
  const auto time = ok ? time_on(result.clock, launch.medians) : std::nullopt;
  if (result.status == Status::skipped) {
    row.update({{"skipped", true}, {"skip_message", result.message}});
  } else if (!ok) {
    row.update({{"error_occurred", true}, {"error_message", result.message}});
  }
  row.update({{"iterations", launch.samples},
              {"real_time", time.value_or(0)},
              {"cpu_time", time ? cpu_time_of(result, launch).value_or(*time) : 0},
              {"time_unit", "ns"},
              {"kerf_device", device_name(result.device.id)},
              {"kerf_status", to_string(result.status)},
              {"kerf_clock", to_string(result.clock)}});
  if (!result.device.driver_version.empty())
    row["kerf_driver_version"] = result.device.driver_version;
  if (launch.medians.wall_ns) row["kerf_wall_ns"] = *launch.medians.wall_ns;
  if (result.context.contains("label")) row["label"] = result.context.at("label");
  if (const auto rate = per_nanosecond(result.bytes, time)) row["bytes_per_second"] = *rate * 1e9;
  if (const auto rate = per_nanosecond(result.flops, time)) row["flops_per_second"] = *rate * 1e9;
  for (const Metric& metric : launch.metrics) row.emplace(metric.name, metric.value);
}

double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

std::vector<ExportRow> rows_for(const Result& result, const std::string& name, std::size_t index) {
  std::vector<Launch> launches = result.launches;
  std::erase_if(launches, [&](const Launch& each) { return !time_on(result.clock, each.medians); });
  if (result.status != Status::ok) launches = {Launch{}};
  const ExportRow head{
      {"name", name},     {"family_index", index},   {"per_family_instance_index", 0},
      {"run_name", name}, {"run_type", "iteration"}, {"repetitions", launches.size()},
      {"threads", 1}};
  std::vector<ExportRow> rows;
  std::vector<double> real;
  std::vector<double> cpu;
  for (const Launch& launch : launches) {
    ExportRow& row = rows.emplace_back(head);
    row["repetition_index"] = real.size();
    add_figures(row, result, launch);
    real.push_back(row["real_time"]);
    cpu.push_back(row["cpu_time"]);
  }
  if (launches.size() < 2) return rows;
  const auto add_aggregate = [&](const std::string& kind, const auto& statistic) {
    rows.emplace_back(head).update({{"name", name + "_" + kind},
                                    {"run_type", "aggregate"},
                                    {"aggregate_name", kind},
                                    {"aggregate_unit", "time"},
                                    {"iterations", launches.size()},
                                    {"real_time", statistic(real)},
                                    {"cpu_time", statistic(cpu)},
                                    {"time_unit", "ns"}});
  };
  add_aggregate("mean", mean_of);
  add_aggregate("median", median);
  add_aggregate("stddev", standard_deviation);
  return rows;
}

// In words that no spreadsheet translates.
ExportRow origin_of(const Run& run) {
  ExportRow origin{{"kerf_in_history", run.in_history && !run.withdrawn ? "yes" : "no"}};
  if (run.commit) origin["kerf_commit"] = *run.commit;
  if (run.branch) origin["kerf_branch"] = *run.branch;
  if (!run.testbed.empty()) origin["kerf_testbed"] = run.testbed;
  return origin;
}

ExportRow context_for(const Run& run) {
  // The library's dates have no fractions, and some readers insist on its list of caches.
  ExportRow context{{"date", run.started_at.substr(0, 19) + "+00:00"},
                    {"executable", join(run.selection.sources, " ")},
                    {"caches", ExportRow::array()},
                    {"json_schema_version", 1}};
  context.update(origin_of(run));
  for (const auto& [key, value] : run.context) {
    const auto count = key == "cpu_count" ? parse_number<int>(value) : std::nullopt;
    const bool flag = key.ends_with("_enabled") && (value == "true" || value == "false");
    context.emplace(count           ? "num_cpus"
                    : key == "host" ? "host_name"
                                    : key,
                    count  ? ExportRow(*count)
                    : flag ? ExportRow(value == "true")
                           : ExportRow(value));
  }
  return context;
}

// The library's CSV has no times in such a row, and tells a skip by error_occurred being false.
ExportRow csv_row_for(const Result& result, const std::string& name) {
  ExportRow row{{"name", name}};
  const bool ok = result.status == Status::ok;
  add_figures(row, result,
              ok ? Launch{.medians = medians_of(result),
                          .samples = total(result, &Launch::samples),
                          .metrics = median_metrics(result)}
                 : Launch{});
  row["kerf_launches"] = result.launches.size();
  if (const auto share = spread(result)) row["kerf_spread"] = *share;
  if (ok) return row;
  for (const char* key : {"iterations", "real_time", "cpu_time", "time_unit", "skipped",
                          "skip_message", "kerf_clock"}) {
    row.erase(key);
  }
  row.update({{"error_occurred", is_broken(result.status)}, {"error_message", result.message}});
  return row;
}

}  // namespace

std::string device_suffix(const std::string& device) { return "/device:" + device; }

std::string benchmark_json(const Run& run, std::span<const Result> results) {
  ExportRow document{{"context", context_for(run)}, {"benchmarks", ExportRow::array()}};
  const std::vector<std::string> names = export_names(results);
  for (std::size_t index = 0; index < results.size(); ++index) {
    for (ExportRow& row : rows_for(results[index], names[index], index))
      document["benchmarks"].push_back(std::move(row));
  }
  return without_log_commands(document.dump(2, ' ', true, ExportRow::error_handler_t::replace),
                              Escape::json) +
         "\n";
}

std::string benchmark_csv(const Run& run, std::span<const Result> results) {
  std::vector<std::string> columns = split(
      "name,iterations,real_time,cpu_time,time_unit,bytes_per_second,items_per_second,label,"
      "error_occurred,error_message,kerf_device,kerf_status,kerf_clock,kerf_wall_ns,kerf_launches,"
      "kerf_spread",
      ',');
  std::string text = join(columns, ",");
  const std::vector<std::string> names = export_names(results);
  std::vector<ExportRow> rows;
  for (std::size_t index = 0; index < results.size(); ++index) {
    rows.emplace_back(csv_row_for(results[index], names[index])).update(origin_of(run));
    for (const auto& field : rows.back().items()) {
      if (std::count(columns.begin(), columns.end(), field.key()) > 0) continue;
      text += "," + csv_cell(columns.emplace_back(field.key()));
    }
  }
  for (const ExportRow& row : rows) {
    std::vector<std::string> cells;
    for (const std::string& column : columns) {
      const auto cell = row.find(column);
      cells.push_back(cell == row.end()   ? ""
                      : cell->is_string() ? csv_cell(cell->get<std::string>())
                                          : cell->dump());
    }
    text += "\n" + join(cells, ",");
  }
  return text + "\n";
}

}  // namespace kerf
