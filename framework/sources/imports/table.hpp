// What Google Benchmark's JSON and CSV have in common: rows of named fields, under a context. Also
// the syntax of CSV, with cells that no spreadsheet takes for a formula.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "sources/imports/file.hpp"

namespace kerf {

// The fields of `kerf export` that the library does not have start so, and are no counters.
inline constexpr std::string_view own_field_prefix = "kerf_";

// A row or a context. Numbers are finite; true and false are texts; an empty text is absent.
class Fields {
 public:
  using Value = std::variant<double, std::string>;

  // Throws Error beyond the limit on counters.
  void set(const std::string& name, Value value);

  bool has(const std::string& name) const { return values_.contains(name); }
  std::string text(const std::string& name) const;
  std::optional<double> number(const std::string& name) const;
  const std::map<std::string, Value>& all() const { return values_; }

 private:
  std::map<std::string, Value> values_;
};

struct BenchmarkRow {
  std::size_t line;  // where it starts
  Fields fields;
};

struct BenchmarkTable {
  Fields context;
  CacheSizes caches;
  std::vector<BenchmarkRow> rows;
  bool cut_off = false;
  bool names_are_local = false;  // as in BenchmarkFile
  std::vector<std::string> warnings;

  // Throws Error beyond the limit on rows.
  void add(BenchmarkRow row);
};

// Each gives nothing if the text is not in its format, and throws Error if it is, but is damaged.
// The text is valid UTF-8 whose lines end in \n.
std::optional<BenchmarkTable> read_benchmark_json(std::string_view text);  // of any tool
std::optional<BenchmarkTable> read_benchmark_csv(std::string_view text);

// One for each benchmark, in the order of their first rows. Throws Error, with the line, for a row
// with no name or time.
std::vector<ImportedLaunch> launches_in(const BenchmarkTable& table);

struct CsvRecord {
  std::vector<std::string> cells;  // trimmed
  bool has_open_quote = false;     // the text ended inside quotes
  bool has_line_end = false;
};

// Takes one record off the front of `text`, whose lines end in \n. Throws Error if it has far more
// cells than a row can have.
CsvRecord take_csv_record(std::string_view& text, char separator = ',');

// Quoted, on one line, and with an apostrophe wherever a formula could begin.
std::string csv_cell(std::string_view text);

// Takes those apostrophes out again.
std::string without_formula_guards(std::string_view cell);

}  // namespace kerf
