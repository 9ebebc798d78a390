#include "formats/google_benchmark.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <string_view>

#include "core/error.hpp"
#include "core/limits.hpp"
#include "core/order_statistics.hpp"
#include "core/text.hpp"
#include "formats/text_file.hpp"

namespace kerf {
namespace {

using Json = nlohmann::json;

// The library writes a counter that is not finite as a bare word, which is not JSON.
std::string with_nulls_for_non_numbers(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  for (bool quoted = false; !text.empty();) {
    std::size_t length = quoted && text.front() == '\\' ? 2 : 1;
    std::string_view piece = text.substr(0, length);
    if (piece == "\"") quoted = !quoted;
    for (const std::string_view word : {"NaN", "-NaN", "Infinity", "-Infinity"}) {
      if (quoted || !text.starts_with(word)) continue;
      piece = "null";
      length = word.size();
    }
    out += piece;
    text.remove_prefix(std::min(length, text.size()));
  }
  return out;
}

// 2031-01-31T23:59:59+01:00, with a space for the T or not, and UTC unless it says otherwise.
std::chrono::system_clock::time_point parse_date(const std::string& text) {
  std::string spelled = trimmed(text);
  if (spelled.size() > 10 && spelled[10] == ' ') spelled[10] = 'T';
  std::tm parts{};
  const char* rest = strptime(spelled.c_str(), "%Y-%m-%dT%H:%M:%S", &parts);
  std::chrono::milliseconds fraction{};
  if (rest != nullptr && *rest == '.') {
    int weight = 100;
    for (++rest; *rest >= '0' && *rest <= '9'; ++rest, weight /= 10) {
      fraction += std::chrono::milliseconds(weight * (*rest - '0'));
    }
  }
  if (rest != nullptr && *rest != '\0') rest = strptime(rest, "%z", &parts);
  if (rest == nullptr || *rest != '\0' || parts.tm_year < 70 || parts.tm_year > 300) {
    throw Error("its date '{}' is not of the form 2031-01-31T23:59:59+01:00", shortened(text, 60));
  }
  const long offset = parts.tm_gmtoff;
  return std::chrono::system_clock::from_time_t(timegm(&parts) - offset) + fraction;
}

double time_of(const Json& row) {
  const std::map<std::string, double> units{{"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}};
  const std::string unit = row.value("time_unit", "ns");
  if (!units.contains(unit)) throw Error("its time_unit '{}' is unknown", shortened(unit, 60));
  const auto time = row.find("real_time");
  const double ns =
      time != row.end() && time->is_number() ? time->get<double>() * units.at(unit) : -1;
  if (!(ns >= 0 && std::isfinite(ns))) throw Error("its real_time is not a number of zero or more");
  return ns;
}

// The rows of one benchmark, by kind: "" for a repetition, or an aggregate's name.
struct Rows {
  std::string name;
  std::map<std::string, std::vector<const Json*>> by_kind;
};

std::vector<Rows> group_rows(const Json& benchmarks) {
  std::vector<Rows> groups;
  std::map<std::string, std::size_t> positions;
  for (const Json& row : benchmarks) {
    if (!row.is_object() || !row.contains("name")) throw Error("a benchmark has no name");
    const std::string kind = row.value("aggregate_name", "");
    if (!kind.empty() && kind != "median" && kind != "mean") continue;
    std::string name = valid_utf8(row.at("name").get<std::string>());
    if (!kind.empty() && name.ends_with("_" + kind)) name.resize(name.size() - kind.size() - 1);
    if (name.empty() || name.size() > limits::name_bytes) {
      throw Error("the name '{}' is empty or above the limit of {} bytes", shortened(name, 60),
                  limits::name_bytes);
    }
    const auto [position, fresh] = positions.emplace(name, groups.size());
    if (fresh) groups.push_back({name});
    groups[position->second].by_kind[kind].push_back(&row);
  }
  return groups;
}

std::vector<Metric> counters_of(const std::vector<const Json*>& rows) {
  const std::set<std::string> not_counters{"family_index", "per_family_instance_index",
                                           "repetitions",  "repetition_index",
                                           "threads",      "iterations",
                                           "real_time",    "cpu_time",
                                           "time",         "enqueue"};
  std::map<std::string, std::vector<double>> values;
  for (const Json* row : rows) {
    for (const auto& [name, value] : row->items()) {
      if (value.is_number() && !not_counters.contains(name)) {
        values[name].push_back(value.get<double>());
      }
    }
  }
  std::vector<Metric> metrics;
  for (const auto& [name, each] : values) {
    const bool is_rate = name.ends_with("_per_second");
    metrics.push_back({name, "", is_rate ? Better::higher : Better::lower, median(each)});
  }
  return metrics;
}

ImportedLaunch to_launch(const Rows& group) {
  const auto& kinds = group.by_kind;
  const auto& rows = kinds.at(kinds.contains("")         ? ""
                              : kinds.contains("median") ? "median"
                                                         : "mean");
  // Manual time is how that library is handed a device's event time.
  const bool manual = group.name.find("/manual_time") != std::string::npos;
  ImportedLaunch launch{group.name, {.clock = manual ? Clock::device : Clock::wall}};
  for (const Json* row : rows) {
    if (row->value("error_occurred", false)) {
      return {group.name, {.status = Status::failed, .message = row->value("error_message", "")}};
    }
    if (row->value("skipped", false)) {
      return {group.name, {.status = Status::skipped, .message = row->value("skip_message", "")}};
    }
    try {
      Times& sample = launch.samples.emplace_back();
      (manual ? sample.device_ns : sample.wall_ns) = time_of(*row);
    } catch (const Error& error) {
      throw Error("benchmark {}: {}", group.name, error.what());
    }
  }
  launch.outcome.metrics = counters_of(rows);
  return launch;
}

BenchmarkFile read_document(const Json& document) {
  if (!document.is_object() || !document.contains("benchmarks") ||
      !document["benchmarks"].is_array()) {
    throw Error("it has no list of benchmarks; write it with --benchmark_out_format=json");
  }
  BenchmarkFile file;
  if (const auto context = document.find("context"); context != document.end()) {
    if (context->contains("date")) file.date = parse_date(context->at("date").get<std::string>());
    const std::string executable = context->value("executable", "");
    file.executable = executable.substr(executable.find_last_of("/\\") + 1);
    for (const auto& [key, ours] : {std::pair{"host_name", "host"},
                                    {"num_cpus", "cpu_count"},
                                    {"library_version", "library_version"},
                                    {"library_build_type", "library_build_type"}}) {
      const auto value = context->find(key);
      if (value == context->end() || !value->is_primitive()) continue;
      file.context[ours] = value->is_string() ? value->get<std::string>() : value->dump();
    }
  }
  for (const Rows& group : group_rows(document["benchmarks"]))
    file.launches.push_back(to_launch(group));
  if (file.launches.empty()) throw Error("it holds no benchmark with a time");
  return file;
}

}  // namespace

BenchmarkFile read_google_benchmark(const std::string& path) {
  const std::string text = with_nulls_for_non_numbers(read_text_file(path, limits::import_bytes));
  try {
    return read_document(Json::parse(text));
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();  // "[json.exception.kind] cause"
    throw Error("{}: it is not Google Benchmark's JSON: {}", path,
                shortened(cause.substr(cause.find(' ') + 1), 200));
  } catch (const Error& error) {
    throw Error("{}: {}", path, error.what());
  }
}

}  // namespace kerf
