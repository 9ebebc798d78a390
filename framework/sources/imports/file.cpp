#include "sources/imports/file.hpp"

#include <cctype>
#include <ctime>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/result.hpp"
#include "base/system/text_file.hpp"
#include "base/text.hpp"
#include "sources/imports/table.hpp"

namespace kerf {
namespace {

// A date without a zone is UTC, so that a file reads the same everywhere.
std::optional<Date> date_as(const std::string& text, const char* format) {
  using namespace std::chrono;
  constexpr int last_year = 2200;  // system_clock ends in 2262
  std::tm parts{};
  const char* rest = strptime(text.c_str(), format, &parts);
  if (rest == nullptr) return std::nullopt;
  milliseconds fraction{};
  if (*rest == '.') {
    for (int weight = 100; std::isdigit(static_cast<unsigned char>(*++rest)) != 0; weight /= 10)
      fraction += milliseconds(weight * (*rest - '0'));
  }
  if (*rest != '\0') rest = strptime(rest, "%z", &parts);
  const int number = 1900 + parts.tm_year;
  const auto date = year(number) / (parts.tm_mon + 1) / parts.tm_mday;
  if (rest == nullptr || *rest != '\0' || !date.ok() || number < 1970 || number > last_year)
    return std::nullopt;
  return sys_days(date) + hours(parts.tm_hour) + minutes(parts.tm_min) +
         seconds(parts.tm_sec - parts.tm_gmtoff) + fraction;
}

// ISO 8601, and the forms of the library's old versions.
void add_date(BenchmarkFile& file, const std::string& text, std::optional<DateOrder> order) {
  const char* const day_first = "%d/%m/%y %T";
  for (const char* format : {"%FT%T", "%F %T", "%Y/%m/%d-%T",
                             order == DateOrder::day_first ? day_first : "%m/%d/%y %T"}) {
    if (!file.date) file.date = date_as(text, format);
  }
  const auto other = order ? std::nullopt : date_as(text, day_first);
  if (!file.date) {
    throw Error("its date '{}' is in no known form; {}", shortened(text, 60),
                other ? "give --date-order day-first" : "write it as 2031-01-31T23:59:59+01:00");
  }
  if (other && other != file.date) {
    file.warnings.push_back(
        fmt::format("its date '{}' is read with the month first, as the library writes it; "
                    "--date-order changes that",
                    text));
  }
}

// Without what differs from one run to the next, and so would explain nothing.
Context lasting_context(const Fields& fields) {
  static const std::set<std::string> passing{
      "date",        "executable",  "mhz_per_cpu",  "json_schema_version",
      "kerf_commit", "kerf_branch", "kerf_testbed", "kerf_in_history"};
  Context context;
  for (const auto& entry : fields.all()) {
    const std::string& key = entry.first;
    if (passing.contains(key)) continue;
    context[key == "host_name" ? "host" : key == "num_cpus" ? "cpu_count" : key] = fields.text(key);
  }
  return context;
}

// A CSV has no context, and tells it in each row.
std::optional<RunOrigin> origin_in(const BenchmarkTable& table) {
  const bool in_rows = !table.context.has("kerf_in_history") && !table.rows.empty();
  const Fields& fields = in_rows ? table.rows.front().fields : table.context;
  if (!fields.has("kerf_in_history")) return std::nullopt;
  const auto told = [&](const char* name) {
    return fields.has(name) ? std::optional(fields.text(name)) : std::nullopt;
  };
  return RunOrigin{told("kerf_commit"), told("kerf_branch"), fields.text("kerf_testbed"),
                   fields.text("kerf_in_history") == "yes"};
}

}  // namespace

void Fields::set(const std::string& name, Value value) {
  constexpr std::size_t standard_fields = 32;
  if (auto* words = std::get_if<std::string>(&value)) {
    if (words->empty()) return;
    *words = shortened(*words, limits::error_text_bytes);
  }
  if (name.size() > limits::name_bytes) {
    throw Error("the name '{}' is above the limit of {} bytes", shortened(name, 60),
                limits::name_bytes);
  }
  values_.insert_or_assign(valid_utf8(name), std::move(value));
  if (values_.size() > limits::counters_in_case + standard_fields) {
    throw Error("a row is above the limit of {} counters", limits::counters_in_case);
  }
}

std::string Fields::text(const std::string& name) const {
  const auto found = values_.find(name);
  if (found == values_.end()) return {};
  return std::visit([](const auto& value) { return fmt::format("{}", value); }, found->second);
}

std::optional<double> Fields::number(const std::string& name) const {
  const auto found = values_.find(name);
  if (found == values_.end() || !std::holds_alternative<double>(found->second)) return {};
  return std::get<double>(found->second);
}

void BenchmarkTable::add(BenchmarkRow row) {
  if (rows.size() == limits::import_rows) {
    throw Error("it is above the limit of {} rows", limits::import_rows);
  }
  rows.push_back(std::move(row));
}

std::string figures_of(const ImportedLaunch& launch) {
  if (!launch.stated_figures.empty()) return launch.stated_figures;
  std::string all;
  for (const Times& sample : launch.samples)
    all += fmt::format(" {}", time_on(launch.outcome.clock, sample).value_or(0));
  for (const Metric& metric : launch.outcome.metrics)
    all += fmt::format(" {}={}", metric.name, metric.value);
  return all;
}

std::optional<BenchmarkFile> parse_google_benchmark(std::string_view text,
                                                    std::optional<DateOrder> order) {
  const std::string plain = valid_utf8(with_line_feeds(text));
  auto table = read_benchmark_json(plain);
  if (!table) table = read_benchmark_csv(plain);
  if (!table) return std::nullopt;
  const Fields& context = table->context;
  const std::string executable = context.text("executable");
  BenchmarkFile file{.executable = executable.substr(executable.find_last_of("/\\") + 1),
                     .machine = {context.text("num_cpus"), table->caches},
                     .context = lasting_context(context),
                     .origin = origin_in(*table),
                     .launches = launches_in(*table),
                     .cut_off = table->cut_off,
                     .names_are_local = table->names_are_local,
                     .warnings = table->warnings};
  if (context.has("date")) add_date(file, context.text("date"), order);
  return file;
}

std::vector<std::string> names_in_reporters_list(std::string_view printed) {
  std::vector<std::string> names;
  constexpr std::string_view header = "name\n";
  const std::size_t start = ("\n" + std::string(printed)).find("\nname\n\"");
  if (start != printed.npos) {
    for (printed.remove_prefix(start + header.size()); printed.starts_with('"');)
      names.push_back(take_csv_record(printed).cells.front());
    return names;
  }
  try {
    const BenchmarkTable table = read_benchmark_json(printed).value_or(BenchmarkTable());
    for (const BenchmarkRow& row : table.rows) names.push_back(row.fields.text("name"));
  } catch (const Error&) {
    // A plain list whose names or banner only look like JSON.
  }
  return names;
}

bool uses_manual_time(const std::string& case_name) {
  return (case_name + "/").find("/manual_time/") != std::string::npos;
}

}  // namespace kerf
