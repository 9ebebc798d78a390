// Reads the JSON of nvbench and of pytest-benchmark into rows like Google Benchmark's.
#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/quantity.hpp"
#include "base/text.hpp"
#include "sources/imports/export.hpp"
#include "sources/imports/file.hpp"
#include "sources/imports/json_repair.hpp"
#include "sources/imports/table.hpp"

namespace kerf {
namespace {

using PeerJson = nlohmann::json;

// Null if there is no such member. Both tools leave out, or write null for, what is empty.
const PeerJson& member(const PeerJson& object, const char* pointer) {
  static const PeerJson absent;
  const PeerJson::json_pointer path(pointer);
  return object.contains(path) ? object.at(path) : absent;
}

std::string text_of(const PeerJson& object, const char* pointer) {
  const PeerJson& value = member(object, pointer);
  return value.is_string() ? value.get<std::string>() : value.is_null() ? "" : value.dump();
}

// nvbench writes its numbers as texts.
std::optional<double> number_of(const PeerJson& object, const char* pointer) {
  const auto number = parse_number<double>(text_of(object, pointer));
  return number && std::isfinite(*number) ? number : std::nullopt;
}

Fields peer_row(const std::string& name, const std::string& device) {
  Fields row;
  row.set("name", name);
  row.set("run_type", "iteration");
  row.set("time_unit", "s");
  row.set("kerf_device", shortened(device, limits::name_bytes));
  return row;
}

void set_time(Fields& row, std::optional<double> seconds, const char* clock) {
  if (!seconds || *seconds < 0 || *seconds >= 1e9)
    throw Error("benchmark {}: it states no time, or none that is possible", row.text("name"));
  row.set("real_time", *seconds);
  row.set("kerf_clock", clock);
}

void add_summaries(Fields& row, const PeerJson& summaries) {
  if (summaries.is_object())
    throw Error("it is in nvbench's format of before 2022; run a newer nvbench");
  std::map<std::string, std::optional<double>> values;
  for (const PeerJson& summary : summaries) {
    for (const PeerJson& datum : member(summary, "/data")) {
      if (text_of(datum, "/name") == "value")
        values[text_of(summary, "/tag")] = number_of(datum, "/value");
    }
  }
  for (const auto& [tag, counter] : {std::pair{"nv/cold/time/cpu/mean", cpu_time_metric},
                                     {"nv/cold/bw/global/bytes_per_second", "bytes_per_second"},
                                     {"nv/cold/bw/item_rate", "items_per_second"}}) {
    if (const auto value = values[tag]) row.set(counter, *value);
  }
  // Older versions have no median.
  for (const auto& [tag, clock] : {std::pair{"nv/cold/time/gpu/median", "device"},
                                   {"nv/cold/time/gpu/mean", "device"},
                                   {"nv/cpu_only/time/cpu/median", "wall"},
                                   {"nv/cpu_only/time/cpu/mean", "wall"},
                                   {"nv/batch/time/gpu/mean", "device"}}) {
    if (!values.contains(tag)) continue;
    row.set("kerf_statistic", tag);
    return set_time(row, values[tag], clock);
  }
  set_time(row, std::nullopt, "");
}

// By their ids. The second card of one model is "MODEL #2".
std::map<std::string, std::string> nvbench_devices(const PeerJson& document) {
  std::map<std::string, std::string> names;
  std::map<std::string, int> seen;
  for (const PeerJson& device : member(document, "/devices")) {
    const std::string model = text_of(device, "/name");
    const int ordinal = ++seen[model];
    names[text_of(device, "/id")] = ordinal == 1 ? model : fmt::format("{} #{}", model, ordinal);
  }
  return names;
}

BenchmarkTable read_nvbench(const PeerJson& document) {
  BenchmarkTable table;
  table.context.set("executable", text_of(document, "/meta/argv/0"));
  table.context.set("nvbench_version", text_of(document, "/meta/version/nvbench/string"));
  auto devices = nvbench_devices(document);
  std::set<std::string> used;
  for (const PeerJson& benchmark : member(document, "/benchmarks")) {
    for (const PeerJson& state : member(benchmark, "/states")) {
      std::string name = text_of(benchmark, "/name");
      Fields row = peer_row(name, devices[text_of(state, "/device")]);
      if (member(state, "/is_skipped") == true) {
        // nvbench also skips a benchmark that has thrown.
        const std::string reason = text_of(state, "/skip_reason");
        const bool threw = reason.starts_with("Unexpected error");
        row.set(threw ? "error_occurred" : "skipped", "true");
        row.set(threw ? "error_message" : "skip_message", reason);
      } else {
        add_summaries(row, member(state, "/summaries"));
      }
      for (const PeerJson& axis : member(state, "/axis_values"))
        name += fmt::format("/{}:{}", text_of(axis, "/name"), text_of(axis, "/value"));
      row.set("name", name);
      used.insert(row.text("kerf_device"));
      table.add({1, std::move(row)});
    }
  }
  // As in an export, since rows of one name are one launch.
  for (auto& [line, row] : table.rows) {
    if (used.size() > 1 && row.has("kerf_device"))
      row.set("name", row.text("name") + device_suffix(row.text("kerf_device")));
  }
  return table;
}

BenchmarkTable read_pytest_benchmark(const PeerJson& document) {
  BenchmarkTable table;
  Fields& context = table.context;
  context.set("executable", "pytest");
  for (const auto& [key, pointer] : {std::pair{"date", "/datetime"},
                                     {"host_name", "/machine_info/node"},
                                     {"num_cpus", "/machine_info/cpu/count"},
                                     {"python_version", "/machine_info/python_version"},
                                     {"pytest_benchmark_version", "/version"}}) {
    context.set(key, text_of(document, pointer));
  }
  // Outside a repository, and for a detached HEAD, the branch is a remark in brackets.
  const std::string branch = text_of(document, "/commit_info/branch");
  if (!branch.empty() && !branch.starts_with('(')) {
    context.set("kerf_in_history", "yes");
    context.set("kerf_branch", branch);
    context.set("kerf_commit", text_of(document, "/commit_info/id"));
  }
  if (member(document, "/commit_info/dirty") == true) context.set("uncommitted_changes", "yes");
  for (const PeerJson& benchmark : member(document, "/benchmarks")) {
    // Tests in different files may share the short name.
    Fields row =
        peer_row(text_of(benchmark, benchmark.contains("fullname") ? "/fullname" : "/name"),
                 text_of(document, "/machine_info/cpu/brand_raw"));
    set_time(row, number_of(benchmark, "/stats/median"), "wall");
    table.add({1, std::move(row)});
  }
  return table;
}

}  // namespace

std::optional<BenchmarkTable> read_peer_json(std::string_view text) {
  const auto has = [&](std::string_view key) { return text.find(key) != text.npos; };
  const bool is_pytest = has("\"machine_info\"");
  const bool is_nvbench = has("\"devices\"") && (has("\"states\"") || has("\"nvbench\""));
  // Google Benchmark's counters and context may have those names too.
  const bool is_google = has("\"real_time\"") && has("\"time_unit\"");
  if ((!is_pytest && !is_nvbench) || is_google || !has("{")) return std::nullopt;
  const auto within_limit = [](int depth, PeerJson::parse_event_t /*event*/, PeerJson& /*value*/) {
    if (std::cmp_less_equal(depth, limits::import_depth)) return true;
    throw Error("it nests deeper than the limit of {} levels", limits::import_depth);
  };
  try {
    // Console text may stand around the document.
    const std::size_t start = text.find('{');
    const std::size_t end = text.rfind('}');
    const PeerJson document =
        PeerJson::parse(repaired_json(text.substr(
                            start, end > start && end != text.npos ? end + 1 - start : text.npos)),
                        within_limit);
    if (!member(document, "/benchmarks").is_array()) return std::nullopt;
    return document.contains("machine_info") ? read_pytest_benchmark(document)
                                             : read_nvbench(document);
  } catch (const PeerJson::exception& error) {
    throw Error("it looks like {}'s JSON, but is damaged or cut off ({})",
                is_pytest ? "pytest-benchmark" : "nvbench", shortened(error.what(), 200));
  }
}

}  // namespace kerf
