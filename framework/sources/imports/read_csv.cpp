// Reads the CSV, also as a spreadsheet saves it again.
#include <algorithm>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "sources/imports/csv.hpp"
#include "sources/imports/local_numbers.hpp"
#include "sources/imports/table.hpp"

namespace kerf {
namespace {

constexpr std::size_t most_cells = 4 * limits::counters_in_case;

struct CsvHeader {
  char separator;
  std::vector<std::string> columns;
};

bool is_text_column(const std::string& column) {
  static const std::set<std::string> texts{"name", "time_unit", "label", "error_occurred",
                                           "error_message"};
  return texts.contains(column) || column.starts_with(own_field_prefix);
}

// A counter keeps its own spelling.
std::string column_name(const std::string& cell) {
  std::string name = lower_case(cell);
  std::replace(name.begin(), name.end(), ' ', '_');
  static const std::set<std::string> numbers{"iterations", "real_time", "cpu_time",
                                             "bytes_per_second", "items_per_second"};
  return is_text_column(name) || numbers.contains(name) ? name : cell;
}

std::optional<CsvHeader> header_in(std::string_view line) {
  if (!contains_ignoring_case(line, "real")) return std::nullopt;
  for (const char separator : {',', ';', '\t'}) {
    std::string_view rest = line;
    std::vector<std::string> columns = take_csv_record(rest, separator, most_cells).cells;
    std::transform(columns.begin(), columns.end(), columns.begin(), column_name);
    while (!columns.empty() && columns.back().empty()) columns.pop_back();
    const auto has = [&](const char* name) {
      return std::find(columns.begin(), columns.end(), name) != columns.end();
    };
    if (has("name") && has("real_time")) return CsvHeader{separator, std::move(columns)};
  }
  return std::nullopt;
}

bool is_any_number(const std::string& cell) {
  return parse_local_number(cell, '.') || parse_local_number(cell, ',');
}

void add_record(const CsvRecord& record, std::size_t line, const CsvHeader& header,
                BenchmarkTable& table) {
  const auto& cells = record.cells;
  const auto filled = [](const std::string& cell) { return !cell.empty(); };
  if (std::ranges::none_of(cells, filled)) return;
  const bool is_export =
      std::count(header.columns.begin(), header.columns.end(), "kerf_device") > 0;
  const auto plain = [&](const std::string& cell) {
    return is_export ? without_formula_guards(cell) : cell;
  };
  const std::size_t width = std::min(cells.size(), header.columns.size());
  Fields fields;
  for (std::size_t at = 0; at < width; ++at)
    fields.set(plain(header.columns[at]), plain(cells[at]));
  if (column_name(fields.text("real_time")) == "real_time") {
    throw Error("a second run follows; keep each run in a file of its own");
  }
  // The library ends an error row early, without the counters' cells.
  const bool is_whole = width == header.columns.size() || fields.has("error_message");
  if (record.has_open_quote && cells.back().find('\n') != std::string::npos) {
    throw Error("a quote is never closed");
  }
  if (record.has_open_quote || (!is_whole && !record.has_line_end && fields.has("name") &&
                                (record.starts_with_quote || width > 1))) {
    table.cut_off = true;
  } else if (std::none_of(cells.begin() + 1, cells.end(), filled) ||
             (!is_whole && !is_any_number(fields.text("real_time")))) {
    if (table.warnings.empty()) {
      table.warnings.push_back(
          fmt::format("line {} is no row of the table, and is left out with any like it", line));
    }
  } else if (std::any_of(cells.begin() + static_cast<std::ptrdiff_t>(width), cells.end(), filled)) {
    throw Error("it has more cells than the header; does a number hold a '{}'?", header.separator);
  } else {
    table.add({line, std::move(fields)});
  }
}

// 1,375 alone can be read in two ways, so the file's other numbers decide. Where none does, the
// separator tells which locale wrote the file.
char decimal_mark_of(const BenchmarkTable& table, char separator) {
  std::map<char, std::string> proofs;
  std::string doubt;
  const char usual = separator == ';' ? ',' : '.';
  for (const BenchmarkRow& row : table.rows) {
    for (const auto& [column, value] : row.fields.all()) {
      if (is_text_column(column)) continue;
      const auto& cell = std::get<std::string>(value);
      const auto by_point = parse_local_number(cell, '.');
      const auto by_comma = parse_local_number(cell, ',');
      // A spreadsheet may leave 1.5e+06 as text, so that tells nothing of the rest.
      if (by_point == by_comma || cell.find_first_of("eE") != cell.npos) continue;
      const auto where = [&] { return fmt::format("'{}' in line {}", cell, row.line); };
      if (!by_point || !by_comma) {
        std::string& proof = proofs[by_point ? '.' : ','];
        if (proof.empty()) proof = where();
      } else if (column != "iterations" && doubt.empty() &&
                 (separator == '\t' || cell.find(usual) == cell.npos)) {
        doubt = where();
      }
    }
  }
  if (proofs.size() == 2) {
    throw Error("{} has a decimal point, but {} a decimal comma; save it with one kind",
                proofs['.'], proofs[',']);
  }
  if (!proofs.empty()) return proofs.begin()->first;
  if (doubt.empty()) return usual;
  throw Error(
      "{} may have a decimal mark or a mark between thousands; save it with commas between cells, "
      "decimal points, and no grouping of digits",
      doubt);
}

void read_numbers(BenchmarkTable& table, char decimal_mark) {
  for (BenchmarkRow& row : table.rows) {
    for (const auto& [column, value] : row.fields.all()) {
      if (is_text_column(column)) continue;
      const auto& cell = std::get<std::string>(value);
      auto number = parse_local_number(cell, decimal_mark);
      if (!number) number = parse_local_number(cell, decimal_mark == '.' ? ',' : '.');
      if (number) row.fields.set(column, *number);
    }
  }
}

// As the JSON has them. A spreadsheet translates true and false.
void add_flags(Fields& fields, const CsvHeader& header) {
  static const std::set<std::string> noes{"false", "falsch", "faux", "falso", "onwaar", "0"};
  const std::string flag = lower_case(fields.text("error_occurred"));
  if (!flag.empty() && !noes.contains(flag) && (flag == "true" || !fields.has("real_time"))) {
    fields.set("error_occurred", "true");
  } else if (!flag.empty() && !fields.has("real_time")) {
    fields.set("skipped", "true");
    fields.set("skip_message", fields.text("error_message"));
  }
  const auto& columns = header.columns;
  if (!fields.has("time_unit") && std::count(columns.begin(), columns.end(), "time_unit") > 0) {
    fields.set("time_unit", "(empty)");  // a row of totals, say, must not pass for nanoseconds
  }
}

}  // namespace

std::optional<BenchmarkTable> read_benchmark_csv(std::string_view text) {
  const std::string_view whole = text;
  std::string_view console;
  std::optional<CsvHeader> header;
  std::size_t line = 1;
  for (; !header; ++line) {
    if (text.empty()) return std::nullopt;
    console = whole.substr(0, whole.size() - text.size());
    const std::string_view next = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(next.size() + 1, text.size()));
    header = header_in(next);
  }
  BenchmarkTable table = read_benchmark_console(console);
  while (!text.empty()) {
    const char* start = text.data();
    try {
      add_record(take_csv_record(text, header->separator, most_cells), line, *header, table);
    } catch (const Error& error) {
      throw Error("line {}: {}", line, error.what());
    }
    line += std::count(start, std::to_address(text.begin()), '\n');
  }
  read_numbers(table, decimal_mark_of(table, header->separator));
  for (BenchmarkRow& row : table.rows) add_flags(row.fields, *header);
  return table;
}

}  // namespace kerf
