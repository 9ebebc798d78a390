#include "sources/imports/csv.hpp"

#include <algorithm>

#include "base/text.hpp"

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

}  // namespace

CsvRecord take_csv_record(std::string_view& text, char separator, std::size_t most_cells) {
  CsvRecord record{.starts_with_quote = text.starts_with('"')};
  const std::string ends{separator, '\n'};
  for (bool more = true; more;) {
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    std::string cell;
    if (text.starts_with('"')) record.has_open_quote = !take_quoted_cell(text, cell);
    const std::size_t end = std::min(text.find_first_of(ends), text.size());
    cell = trimmed(cell.append(text.substr(0, end)));
    if (record.cells.size() < most_cells) record.cells.emplace_back();
    record.cells.back() += cell;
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

}  // namespace kerf
