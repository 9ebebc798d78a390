#include "report/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/quantity.hpp"
#include "base/text.hpp"

namespace kerf {

Table::Table(const std::vector<std::string>& headings) : rows_(1) {
  for (const std::string& heading : headings) {
    to_the_right_.push_back(heading.starts_with('>'));
    rows_.front().push_back(heading.substr(to_the_right_.back() ? 1 : 0));
  }
}

void Table::add(const std::vector<std::string>& cells) {
  auto& row = rows_.emplace_back();
  for (const std::string& cell : cells) row.push_back(printable(cell));
  row.resize(to_the_right_.size());
}

std::vector<Table::Column> Table::columns() const {
  std::vector<Column> columns;
  for (std::size_t index = 0; index < to_the_right_.size(); ++index) {
    std::size_t width = 0;
    for (auto row = rows_.begin() + 1; row != rows_.end(); ++row) {
      width = std::max(width, count_characters((*row)[index]));
    }
    if (width == 0) continue;
    columns.push_back(
        {index, std::max(width, count_characters(rows_.front()[index])), to_the_right_[index]});
  }
  return columns;
}

std::string Table::text() const {
  const std::vector<Column> shown = columns();
  std::string text;
  for (const auto& row : rows_) {
    std::string line;
    for (const Column& column : shown) {
      const std::string& cell = row[column.index];
      const std::string padding(column.width - count_characters(cell), ' ');
      line += column.to_the_right ? padding + cell : cell + padding;
      line += "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
    if (!line.empty()) text += line + '\n';
  }
  return text;
}

std::string indented(std::string_view text, std::string_view prefix) {
  std::string out;
  for (std::string line : split(text, '\n')) {
    std::replace(line.begin(), line.end(), '\t', ' ');
    out += fmt::format("{}{}\n", prefix, printable(line));
  }
  return out;
}

std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

std::string time_cell(const std::optional<double>& nanoseconds) {
  return nanoseconds ? format_time(*nanoseconds) : "";
}

std::string format_value(double value, const std::string& unit) {
  if (unit == "ns" && value >= 0) return format_time(value);
  const bool whole = value == std::round(value) && std::abs(value) < 1e15;
  const std::string number = whole ? fmt::format("{:.0f}", value) : format_number(value);
  return unit.empty() || unit == "%" ? number + unit : number + " " + unit;
}

std::string format_change(double ratio) {
  if (ratio >= 2) return format_number(ratio) + "×";
  const double percent = (ratio - 1) * 100;
  return fmt::format("{:+.{}f}%", percent, std::abs(percent) < 1 ? 2 : 1);
}

std::string short_commit(const std::optional<std::string>& commit) {
  const bool is_hash = commit && commit->size() >= 40 &&
                       commit->find_first_not_of("0123456789abcdef") == std::string::npos;
  return is_hash ? commit->substr(0, 10) : commit.value_or("");
}

}  // namespace kerf
