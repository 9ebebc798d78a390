// Aligned columns for a terminal. Whatever a cell holds stays inert text.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kerf {

class Table {
 public:
  // A heading that begins with '>' aligns its column to the right.
  explicit Table(const std::vector<std::string>& headings);

  void add(const std::vector<std::string>& cells);

  // A column with nothing under its heading is left out.
  std::string text() const;

  struct Column {
    std::size_t index;
    std::size_t width;
    bool to_the_right;
  };
  // Those with something under their heading.
  std::vector<Column> columns() const;

  // The headings first.
  const std::vector<std::vector<std::string>>& rows() const { return rows_; }

 private:
  std::vector<bool> to_the_right_;
  std::vector<std::vector<std::string>> rows_;
};

// Each line of `text`, made printable, behind `prefix`.
std::string indented(std::string_view text, std::string_view prefix);

std::string first_line(const std::string& text);

// Empty for no value.
std::string time_cell(const std::optional<double>& nanoseconds);

// A time in its best unit, a whole number in full, and any other to three digits.
std::string format_value(double value, const std::string& unit);

// 1.25 as "+25.0%", and 2.5 as "2.50×".
std::string format_change(double ratio);

std::string short_commit(const std::optional<std::string>& commit);

}  // namespace kerf
