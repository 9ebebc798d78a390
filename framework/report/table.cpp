#include "report/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/quantity.hpp"
#include "core/text.hpp"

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

std::string Table::text() const {
  std::vector<std::size_t> widths(to_the_right_.size());
  for (std::size_t column = 0; column < widths.size(); ++column) {
    std::size_t& width = widths[column];
    for (auto row = rows_.begin() + 1; row != rows_.end(); ++row) {
      width = std::max(width, count_characters((*row)[column]));
    }
    if (width > 0) width = std::max(width, count_characters(rows_.front()[column]));
  }
  std::string text;
  for (const auto& row : rows_) {
    std::string line;
    for (std::size_t column = 0; column < widths.size(); ++column) {
      if (widths[column] == 0) continue;
      const std::string padding(widths[column] - count_characters(row[column]), ' ');
      line += to_the_right_[column] ? padding + row[column] : row[column] + padding;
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
  const bool is_hash = commit && commit->find_first_not_of("0123456789abcdef") == std::string::npos;
  return is_hash ? commit->substr(0, 10) : commit.value_or("");
}

}  // namespace kerf
