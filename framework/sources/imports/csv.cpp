// The syntax of CSV, and the table that Google Benchmark and `kerf export` write in it.

#include <algorithm>
#include <cmath>
#include <set>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/quantity.hpp"
#include "base/text.hpp"
#include "sources/imports/table.hpp"

namespace kerf {
namespace {

// Moves what lies between the quotes into `cell`. False if they are never closed.
bool take_quoted_cell(std::string_view& text, std::string& cell) {
  for (text.remove_prefix(1);; text.remove_prefix(1)) {
    const std::size_t quote = text.find('"');
    cell += text.substr(0, quote);
    text.remove_prefix(quote == text.npos ? text.size() : quote + 1);
    if (!text.starts_with('"')) return quote != text.npos;
    cell += '"';
  }
}

// Apostrophes are skipped too, so that a guard can be told from one that was there before.
bool could_be_formula(std::string_view piece) {
  piece.remove_prefix(std::min(piece.find_first_not_of(" '\""), piece.size()));
  const std::initializer_list<std::string_view> signs{"=", "+", "-", "@", "＝", "＋", "－", "＠"};
  return std::ranges::any_of(signs, [&](auto sign) { return piece.starts_with(sign); });
}

constexpr const char* as_written =
    "kerf reads a CSV as Google Benchmark writes it, with commas between cells, its own headings, "
    "decimal points and no grouping of digits";

// "Running ./bench", "Run on (8 X 4400 MHz CPU s)", "L2 Unified 256 KiB (x4)", or the date. A
// spreadsheet makes each the first cell of a row.
void read_console_line(std::string_view line, BenchmarkTable& table) {
  if (line.size() > limits::name_bytes) return;
  const std::string text = take_csv_record(line).cells.front();
  const std::vector<std::string> words = split(text, ' ');
  if (text.starts_with("Running ")) {
    table.context.set("executable", text.substr(8));
  } else if (text.starts_with("Run on (")) {
    table.context.set("num_cpus", words[2].substr(1));
  } else if (words.size() >= 4 && text.starts_with('L') && words[1] == "Unified") {
    const auto level = parse_number<int>(words[0].substr(1));
    const auto kib = parse_number<double>(words[2].substr(0, words[2].find('K')));
    if (level && kib) table.caches[*level] = *kib * 1024;
  } else if (text.find(':') != text.npos && text.find_first_of("-./") < text.find(':') &&
             text.find_first_not_of("0123456789-./:+ TZAPM") == text.npos) {
    table.context.set("date", text);
  }
}

Fields::Value cell_value(const std::string& column, const std::string& cell) {
  static const std::set<std::string> texts{"name", "time_unit", "label", "error_message"};
  if (cell.empty() || texts.contains(column) || column.starts_with(own_field_prefix)) return cell;
  if (column == "error_occurred") {
    if (std::string flag = lower_case(cell); flag == "true" || flag == "false") return flag;
  } else if (const auto number = parse_number<double>(cell)) {
    return std::isfinite(*number) ? Fields::Value(*number) : "";
  }
  throw Error("its column '{}' cannot hold '{}'; {}", shortened(column, 60), shortened(cell, 60),
              as_written);
}

void add_record(const CsvRecord& record, std::size_t line, const std::vector<std::string>& columns,
                BenchmarkTable& table) {
  const std::vector<std::string>& cells = record.cells;
  const auto has_column = [&](const char* name) { return std::ranges::count(columns, name) > 0; };
  const auto filled = cells.size() - std::ranges::count(cells, "");
  if (record.has_open_quote && cells.back().find('\n') != std::string::npos)
    throw Error("a quote is never closed");
  if (cells == columns) throw Error("a second run follows; keep each run in a file of its own");
  if (cells.size() > columns.size())
    throw Error("it has more cells than the header; {}", as_written);
  // The library ends an error row early, without the counters' cells.
  const bool is_whole = cells.size() == columns.size() ||
                        (columns[cells.size() - 1] == "error_message" && !cells.back().empty());
  if (record.has_open_quote || (filled > 0 && !is_whole && !record.has_line_end)) {
    table.cut_off = true;
    return;
  }
  if (filled == 1 && table.warnings.empty()) {
    table.warnings.push_back(
        fmt::format("line {} is no row of the table, and is left out with any like it", line));
  }
  if (filled <= 1) return;
  if (!is_whole)
    throw Error(
        "it has fewer cells than the header; if a benchmark printed it, write the file with "
        "--benchmark_out=FILE");
  const bool is_export = has_column("kerf_device");
  const auto plain = [&](const std::string& cell) {
    return is_export ? without_formula_guards(cell) : cell;
  };
  Fields fields;
  for (std::size_t at = 0; at < cells.size(); ++at)
    fields.set(plain(columns[at]), cell_value(columns[at], plain(cells[at])));
  if (fields.text("error_occurred") == "false" && !fields.has("real_time")) {
    fields.set("skipped", "true");
    fields.set("skip_message", fields.text("error_message"));
  }
  // A row of totals, say, must not pass for nanoseconds.
  if (!fields.has("time_unit") && has_column("time_unit")) fields.set("time_unit", "(empty)");
  table.add({line, std::move(fields)});
}

// None unless the line is the header.
std::vector<std::string> columns_in(std::string_view line) {
  if (!contains_ignoring_case(line, "real_time") || !contains_ignoring_case(line, "name"))
    return {};
  std::vector<std::string> columns = take_csv_record(line).cells;
  if (std::ranges::count(columns, "name") != 1 || std::ranges::count(columns, "real_time") != 1)
    throw Error("its header needs one column 'name' and one 'real_time'; {}", as_written);
  return columns;
}

}  // namespace

CsvRecord take_csv_record(std::string_view& text, char separator) {
  CsvRecord record;
  const std::string ends{separator, '\n'};
  for (bool more = true; more;) {
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    std::string cell;
    if (text.starts_with('"')) record.has_open_quote = !take_quoted_cell(text, cell);
    const std::size_t end = std::min(text.find_first_of(ends), text.size());
    record.cells.push_back(trimmed(cell.append(text.substr(0, end))));
    if (record.cells.size() > 4 * limits::counters_in_case)
      throw Error("a row is above the limit of {} counters", limits::counters_in_case);
    more = end < text.size() && text[end] == separator;
    record.has_line_end = end < text.size();
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return record;
}

// Where the locale's separator is the semicolon, a spreadsheet starts a cell after each of them,
// whatever the quotes say.
std::string csv_cell(std::string_view text) {
  std::vector<std::string> pieces = split(printable(text), ';');
  for (std::string& piece : pieces) {
    if (could_be_formula(piece)) piece.insert(0, 1, '\'');
  }
  return '"' + join(split(join(pieces, ";"), '"'), "\"\"") + '"';
}

std::string without_formula_guards(std::string_view cell) {
  std::vector<std::string> pieces = split(cell, ';');
  for (std::string& piece : pieces) {
    if (piece.starts_with('\'') && could_be_formula(piece)) piece.erase(0, 1);
  }
  return join(pieces, ";");
}

std::optional<BenchmarkTable> read_benchmark_csv(std::string_view text) {
  BenchmarkTable table;
  std::vector<std::string> columns;
  for (std::size_t line = 1; !text.empty();) {
    const std::string_view before = text;
    try {
      if (columns.empty()) {
        const std::string_view next = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(next.size() + 1, text.size()));
        read_console_line(next, table);
        columns = columns_in(next);
      } else {
        add_record(take_csv_record(text), line, columns, table);
      }
    } catch (const Error& error) {
      throw Error("line {}: {}", line, error.what());
    }
    line += std::ranges::count(before.substr(0, before.size() - text.size()), '\n');
  }
  return columns.empty() ? std::nullopt : std::optional(std::move(table));
}

}  // namespace kerf
