#include "sources/imports/file.hpp"

#include <set>

#include "base/error.hpp"
#include "base/result.hpp"
#include "base/system/text_file.hpp"
#include "base/text.hpp"
#include "sources/imports/launches.hpp"
#include "sources/imports/table.hpp"

namespace kerf {
namespace {

void add_date(BenchmarkFile& file, const std::string& text, std::optional<DateOrder> order) {
  // Old versions on Windows write 01/31/31 23:59:59, as the C locale has it.
  if (!order && text.size() == 17 && text[2] == '/' && text[5] == '/' && text[8] == ' ') {
    order = DateOrder::month_first;
    if (parse_date(text, order) != parse_date(text, DateOrder::day_first)) {
      file.warnings.push_back(
          fmt::format("its date '{}' is read with the month first, as the library writes it; "
                      "--date-order changes that",
                      text));
    }
  }
  file.date = parse_date(text, order);
  if (!file.date) {
    throw Error("its date '{}' is in no known form; write it as 2031-01-31T23:59:59+01:00",
                shortened(text, 60));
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
  auto table = read_peer_json(plain);
  if (!table) table = read_benchmark_json(plain);
  if (!table) table = read_benchmark_csv(plain);
  if (!table) return std::nullopt;
  const Fields& context = table->context;
  const std::string executable = context.text("executable");
  BenchmarkFile file{.executable = executable.substr(executable.find_last_of("/\\") + 1),
                     .machine = {context.text("num_cpus"), table->caches},
                     .context = lasting_context(context),
                     .origin = origin_in(*table),
                     .launches = launches_in(table->rows, context),
                     .cut_off = table->cut_off,
                     .warnings = table->warnings};
  if (context.has("date")) add_date(file, context.text("date"), order);
  return file;
}

}  // namespace kerf
