// The syntax of CSV: cells in, and cells out that no spreadsheet takes for a formula.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kerf {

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
