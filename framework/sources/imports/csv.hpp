// The syntax of CSV: cells in, and cells out that no spreadsheet takes for a formula.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace kerf {

struct CsvRecord {
  std::vector<std::string> cells;  // trimmed
  bool starts_with_quote = false;
  bool has_open_quote = false;  // the text ended inside quotes
  bool has_line_end = false;
};

// Takes one record off the front of `text`, whose lines end in \n. Cells beyond `most_cells` are
// joined to the last.
CsvRecord take_csv_record(std::string_view& text, char separator, std::size_t most_cells);

// Quoted, on one line, and with an apostrophe wherever a formula could begin.
std::string csv_cell(std::string_view text);

// Takes those apostrophes out again.
std::string without_formula_guards(std::string_view cell);

}  // namespace kerf
