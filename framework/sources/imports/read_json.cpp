// Reads the JSON of Google Benchmark, and that of other tools into rows like its.
#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>
#include <tuple>
#include <utility>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/quantity.hpp"
#include "base/text.hpp"
#include "sources/imports/export.hpp"
#include "sources/imports/table.hpp"

namespace kerf {
namespace {

using ImportJson = nlohmann::json;

// Null if there is no such member. nvbench and pytest-benchmark leave out, or write null for, what
// is empty.
const ImportJson& member(const ImportJson& object, const char* pointer) {
  static const ImportJson absent;
  const ImportJson::json_pointer path(pointer);
  return object.contains(path) ? object.at(path) : absent;
}

std::string text_of(const ImportJson& object, const char* pointer) {
  const ImportJson& value = member(object, pointer);
  return value.is_string() ? value.get<std::string>() : value.is_null() ? "" : value.dump();
}

// nvbench writes its numbers as texts.
std::optional<double> number_of(const ImportJson& object, const char* pointer) {
  const auto number = parse_number<double>(text_of(object, pointer));
  return number && std::isfinite(*number) ? number : std::nullopt;
}

Fields row_in_seconds(const std::string& name, const std::string& device) {
  Fields row;
  row.set("name", name);
  row.set("run_type", "iteration");
  row.set("time_unit", "s");
  row.set("kerf_device", shortened(device, limits::name_bytes));
  return row;
}

bool is_time(std::optional<double> seconds) { return seconds >= 0 && seconds < 1e9; }

// A benchmark without a time has failed, and costs the others nothing.
void set_time(Fields& row, std::optional<double> seconds, const char* clock) {
  if (is_time(seconds)) {
    row.set("real_time", *seconds);
    row.set("kerf_clock", clock);
  } else {
    row.set("error_occurred", "true");
    row.set("error_message", "the file states no time for it, or none that is possible");
  }
}

void add_summaries(Fields& row, const ImportJson& summaries) {
  if (summaries.is_object())
    throw Error("it is in nvbench's format of before 2022; run a newer nvbench");
  std::map<std::string, std::optional<double>> values;
  for (const ImportJson& summary : summaries) {
    for (const ImportJson& datum : member(summary, "/data")) {
      if (text_of(datum, "/name") == "value")
        values[text_of(summary, "/tag")] = number_of(datum, "/value");
    }
  }
  const auto has_tag = [&](const char* start) {
    return std::ranges::any_of(values,
                               [&](const auto& each) { return each.first.starts_with(start); });
  };
  // If throttling has discarded every cold trial, the warm batch is no stand-in.
  const bool is_cpu = !has_tag("nv/cold/") && has_tag("nv/cpu_only/");
  const std::string stem = is_cpu                ? "nv/cpu_only/time/cpu/"
                           : has_tag("nv/cold/") ? "nv/cold/time/gpu/"
                                                 : "nv/batch/time/gpu/";
  for (const auto& [tag, counter] : {std::pair{"nv/cold/time/cpu/mean", cpu_time_metric},
                                     {"nv/cold/bw/global/bytes_per_second", "bytes_per_second"},
                                     {"nv/cold/bw/item_rate", "items_per_second"}}) {
    if (const auto value = values[tag]) row.set(counter, *value);
  }
  // Older versions have no median.
  const std::string tag = stem + (values.contains(stem + "median") ? "median" : "mean");
  row.set("kerf_statistic", tag);
  if (const auto mean = values[stem + "mean"]; is_time(mean)) row.set("kerf_mean", *mean);
  set_time(row, values[tag], is_cpu ? "wall" : "device");
}

// By their ids. The second card of one model is "MODEL #2".
std::map<std::string, std::string> nvbench_devices(const ImportJson& document) {
  std::map<std::string, std::string> names;
  std::map<std::string, int> seen;
  for (const ImportJson& device : member(document, "/devices")) {
    const std::string model = text_of(device, "/name");
    const int ordinal = ++seen[model];
    names[text_of(device, "/id")] = ordinal == 1 ? model : fmt::format("{} #{}", model, ordinal);
  }
  return names;
}

BenchmarkTable read_nvbench(const ImportJson& document) {
  BenchmarkTable table{.names_are_local = true};
  table.context.set("executable", text_of(document, "/meta/argv/0"));
  table.context.set("nvbench_version", text_of(document, "/meta/version/nvbench/string"));
  auto devices = nvbench_devices(document);
  std::set<std::string> used;
  for (const ImportJson& benchmark : member(document, "/benchmarks")) {
    for (const ImportJson& state : member(benchmark, "/states")) {
      std::string name = text_of(benchmark, "/name");
      Fields row = row_in_seconds(name, devices[text_of(state, "/device")]);
      if (member(state, "/is_skipped") == true) {
        // nvbench also skips a benchmark that has thrown.
        const std::string reason = text_of(state, "/skip_reason");
        const bool threw = reason.starts_with("Unexpected error");
        row.set(threw ? "error_occurred" : "skipped", "true");
        row.set(threw ? "error_message" : "skip_message", reason);
      } else {
        add_summaries(row, member(state, "/summaries"));
      }
      for (const ImportJson& axis : member(state, "/axis_values"))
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

BenchmarkTable read_pytest_benchmark(const ImportJson& document) {
  BenchmarkTable table{.names_are_local = true};
  Fields& context = table.context;
  const std::string version = text_of(document, "/machine_info/python_version");
  std::vector<std::string> words{"pytest", text_of(document, "/machine_info/python_implementation"),
                                 version.substr(0, version.find('.', version.find('.') + 1))};
  std::erase(words, "");
  context.set("executable", join(words, "-"));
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
    // git spells it so beside a tag of the same name.
    context.set("kerf_branch", branch.starts_with("heads/") ? branch.substr(6) : branch);
    context.set("kerf_commit", text_of(document, "/commit_info/id"));
  } else {
    context.set("commit", text_of(document, "/commit_info/id"));
  }
  if (member(document, "/commit_info/dirty") == true) context.set(uncommitted_key, "yes");
  for (const ImportJson& benchmark : member(document, "/benchmarks")) {
    // Tests in different files may share the short name.
    Fields row =
        row_in_seconds(text_of(benchmark, benchmark.contains("fullname") ? "/fullname" : "/name"),
                       text_of(document, "/machine_info/cpu/brand_raw"));
    set_time(row, number_of(benchmark, "/stats/median"), "wall");
    table.add({1, std::move(row)});
  }
  return table;
}

// github-action-benchmark's [{name, unit, value}], with any text around it.
std::optional<BenchmarkTable> read_named_values(std::string_view text) {
  std::size_t start = text.rfind('{', text.find("\"value\""));
  if (start == text.npos || start == 0 || text.find("\"value\"") == text.npos ||
      text.find("\"name\"") == text.npos || text.find("\"unit\"") == text.npos)
    return std::nullopt;
  start = text.find_last_not_of(" \t\n", start - 1);
  if (start == text.npos || text[start] != '[') return std::nullopt;
  ImportJson entries;
  try {
    std::istringstream(std::string(text.substr(start))) >> entries;
  } catch (const ImportJson::exception& error) {
    throw Error("it looks like github-action-benchmark's JSON, but is damaged or cut off ({})",
                shortened(error.what(), 200));
  }
  BenchmarkTable table;
  for (const ImportJson& entry : entries) {
    if (member(entry, "/value").is_structured() || !member(entry, "/name").is_string() ||
        member(entry, "/unit").is_structured() || !number_of(entry, "/value"))
      throw Error("its entry {} needs a name, and a number as its value", table.rows.size() + 1);
    Fields row = row_in_seconds(text_of(entry, "/name"), "");
    row.set("kerf_value", *number_of(entry, "/value"));
    row.set("kerf_unit", text_of(entry, "/unit"));
    table.add({1, std::move(row)});
  }
  return table;
}

// Console text may come first, and may hold braces of its own.
std::size_t document_start(std::string_view text) {
  for (std::size_t open = text.find('{'); open != text.npos; open = text.find('{', open + 1)) {
    const std::string_view rest =
        text.substr(std::min(text.find_first_not_of(" \t\n", open + 1), text.size()));
    if (rest.starts_with("\"context\"") || rest.starts_with("\"benchmarks\"")) return open;
  }
  return text.find("\"benchmarks\"") != text.npos ? text.find('{') : text.npos;
}

// Moves the string with which `text` begins. Old versions of the library escape nothing: neither
// the path of an executable on Windows, nor the quotes in a name such as find("a").
void move_string(std::string_view& text, std::string& out) {
  const auto is_among = [&](std::size_t at, std::string_view letters) {
    return at >= text.size() || letters.find(text[at]) != letters.npos;
  };
  out += '"';
  for (text.remove_prefix(1); !text.empty();) {
    const bool is_code = text.starts_with("\\u") &&
                         text.substr(2, 4).find_first_not_of("0123456789abcdefABCDEF") == text.npos;
    const bool is_escape = is_code || (text[0] == '\\' && is_among(1, "\"\\/bfnrt"));
    const bool closes = text[0] == '"' && is_among(text.find_first_not_of(" \t", 1), ",:]}\r\n");
    if (!is_escape && !closes && is_among(0, "\"\\")) out += '\\';
    const std::string_view taken = text.substr(0, is_escape ? 2 : 1);
    out += taken;
    text.remove_prefix(taken.size());
    if (closes) return;
  }
}

// The library writes NaN and Infinity bare, and old versions write them as printf does.
std::string as_strict_json(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  while (!text.empty()) {
    if (text.starts_with('"')) {
      move_string(text, out);
      continue;
    }
    const std::string start = lower_case(text.substr(text.starts_with('-') ? 1 : 0, 3));
    const bool is_nan = start == "nan" || start == "inf";
    out += is_nan ? "null" : text.substr(0, 1);
    text.remove_prefix(is_nan ? std::min(text.size(), text.find_first_of(",]} \n")) : 1);
  }
  return out;
}

// Versions 1.4.0 to 1.5.0 write 1000 times the size, which on Linux they also count in units of
// 1000 bytes where the system means 1024. No machine's caches are all multiples of 1000 bytes.
void correct_cache_sizes(CacheSizes& caches) {
  const auto all_multiples_of = [&](double unit) {
    return std::ranges::all_of(
        caches, [&](const auto& cache) { return std::fmod(cache.second, unit) == 0; });
  };
  if (all_multiples_of(1e6)) {
    for (auto& [level, bytes] : caches) bytes = bytes / 1e6 * 1024;
  } else if (all_multiples_of(1000 * 1024)) {
    for (auto& [level, bytes] : caches) bytes /= 1000;
  }
}

Fields fields_of(const ImportJson& object) {
  Fields fields;
  for (const auto& entry : object.items()) {
    const ImportJson& value = entry.value();
    if (value.is_number()) fields.set(entry.key(), value.get<double>());
    if (value.is_string()) fields.set(entry.key(), value.get<std::string>());
    if (value.is_boolean()) fields.set(entry.key(), value.dump());
  }
  return fields;
}

// Takes Google Benchmark's rows as the parser completes them, so that a file that was cut off still
// gives its whole rows. A file of another tool is then parsed again, as a whole.
class JsonReader {
 public:
  JsonReader(std::string text, std::size_t first_line)
      : stream_(std::move(text)), line_(first_line) {}

  std::optional<BenchmarkTable> read() {
    try {
      std::ignore = ImportJson::parse(stream_, [this](int depth, Event event, ImportJson& value) {
        return keeps(depth, event, value);
      });
    } catch (const ImportJson::parse_error& error) {
      explain(error);
    } catch (const std::exception& error) {
      throw Error("line {}: {}", line(), error.what());
    }
    if (!table_.cut_off && !member(document_, "/benchmarks").is_array()) return std::nullopt;
    if (tool_ == Tool::google) return std::move(table_);
    stream_.clear();
    stream_.seekg(0) >> document_;
    return tool_ == Tool::pytest ? read_pytest_benchmark(document_) : read_nvbench(document_);
  }

 private:
  using Event = ImportJson::parse_event_t;
  enum class Tool { google, nvbench, pytest };

  bool keeps(int depth, Event event, ImportJson& value) {
    if (std::cmp_greater(depth, limits::import_depth))
      throw Error("it nests deeper than the limit of {} levels", limits::import_depth);
    if (event == Event::key) key_ = value.get<std::string>();
    if (depth == 1 && event == Event::key) section_ = key_;
    const bool is_in_row = depth == 3 && section_ == "benchmarks";
    if (section_ == "machine_info" ||
        (is_in_row && key_ == "stats" && event == Event::object_start))
      tool_ = Tool::pytest;
    if (section_ == "devices" || (is_in_row && key_ == "states" && event == Event::array_start))
      tool_ = Tool::nvbench;
    if (depth == 2 && event == Event::object_start) row_line_ = line();
    if (event != Event::object_end) return true;
    if (depth == 0) document_.swap(value);
    if (depth == 1 && section_ == "context") add_context(value);
    if (depth == 2 && section_ == "benchmarks")
      table_.add({row_line_, tool_ == Tool::google ? fields_of(value) : Fields()});
    // After each object, the parser goes through all that it has kept beside it.
    return depth < 2 || section_ == "context";
  }

  void add_context(const ImportJson& context) {
    table_.context = fields_of(context);
    for (const ImportJson& cache : member(context, "/caches")) {
      const auto level = number_of(cache, "/level");
      const auto bytes = number_of(cache, "/size");
      if (level >= 1 && level <= 9 && bytes) table_.caches[static_cast<int>(*level)] = *bytes;
    }
    correct_cache_sizes(table_.caches);
  }

  // Console text may follow the document, and a shell's word about a kill may follow a cut.
  void explain(const ImportJson::parse_error& error) {
    const std::string_view rest = stream_.view().substr(error.byte - 1);
    if (!document_.is_null()) {
      if (rest.find("\"benchmarks\"") == rest.npos) return;
      throw Error("line {}: a second run follows; keep each run in a file of its own", line());
    }
    const std::string cause = shortened(error.what(), 200);
    if (tool_ != Tool::google) {
      throw Error("it looks like {}'s JSON, but is damaged or cut off ({})",
                  tool_ == Tool::pytest ? "pytest-benchmark" : "nvbench", cause);
    }
    table_.cut_off = rest.find('}') == rest.npos;
    if (table_.cut_off) return;
    throw Error(
        "line {}: it is not valid JSON ({}); if a benchmark printed into it, write it with "
        "--benchmark_out=FILE, and if a locale put commas into its numbers, run it with LC_ALL=C",
        line(), trimmed(cause.substr(cause.find(':') + 1)));
  }

  std::size_t position() {
    return static_cast<std::size_t>(stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in));
  }

  std::size_t line() {
    const std::size_t from = std::exchange(counted_, position());
    const std::string_view passed = stream_.view().substr(from, counted_ - from);
    return line_ += std::count(passed.begin(), passed.end(), '\n');
  }

  std::istringstream stream_;
  std::size_t line_;
  std::size_t counted_ = 0;  // bytes whose lines are in line_
  std::size_t row_line_ = 0;
  std::string key_;      // the latest at any depth
  std::string section_;  // the present key of the document
  Tool tool_ = Tool::google;
  ImportJson document_;  // null until it is complete
  BenchmarkTable table_;
};

}  // namespace

std::optional<BenchmarkTable> read_benchmark_json(std::string_view text) {
  const std::size_t start = document_start(text);
  if (start == text.npos) return read_named_values(text);
  const auto lines_before = std::count(text.begin(), text.begin() + start, '\n');
  return JsonReader(as_strict_json(text.substr(start)), 1 + lines_before).read();
}

}  // namespace kerf
