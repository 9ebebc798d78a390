#include "report/markdown.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <vector>

#include "base/text.hpp"

namespace kerf {
namespace {

// GitHub refuses a comment above 65,536 characters. The rest is for what a workflow adds.
constexpr std::size_t most_markdown_bytes = 60'000;
constexpr std::size_t most_span_bytes = 600;
constexpr std::size_t most_verbatim_bytes = 3'000;

bool is_digit(char letter) { return std::isdigit(static_cast<unsigned char>(letter)) != 0; }

// A colon before a space or the minutes of a time can open neither an emoji nor an address.
bool is_plain_colon(std::string_view after) {
  return after.starts_with(' ') ||
         (after.size() > 2 && is_digit(after[0]) && is_digit(after[1]) && after[2] == ' ');
}

bool is_plain_words(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    const bool plain = byte >= 0x80 || std::isalnum(byte) != 0 ||
                       std::string_view(" .,;()+-%'").find(text[at]) != std::string_view::npos ||
                       (byte == ':' && is_plain_colon(text.substr(at + 1)));
    if (!plain) return false;
  }
  return !contains_ignoring_case(text, "www.") && !contains_ignoring_case(text, "gh-");
}

// Longer than any run of backticks in the text, so that the text cannot close it.
std::string fence_for(std::string_view text, std::size_t least) {
  std::size_t run = 0;
  for (const char letter : text) {
    run = letter == '`' ? run + 1 : 0;
    least = std::max(least, run + 1);
  }
  std::string fence(least, '`');
  return fence;
}

std::string markdown_cell(const std::string& text) {
  return join(split(markdown_text(text), '|'), "\\|");
}

}  // namespace

std::string markdown_text(std::string_view text) {
  std::string shown = shortened(printable(text), most_span_bytes);
  if (is_plain_words(shown)) return shown;
  const bool padded = shown.find('`') != std::string::npos || shown.starts_with(' ');
  return fmt::format("{0}{1}{2}{1}{0}", fence_for(shown, 1), padded ? " " : "", shown);
}

bool Markdown::add(const std::string& markup) {
  full_ = full_ || text_.size() + markup.size() > most_markdown_bytes;
  if (!full_) text_ += markup;
  return !full_;
}

void Markdown::paragraph(const std::string& markup) {
  add(fmt::format("{}{}\n", text_.empty() ? "" : "\n", markup));
}

void Markdown::verbatim(std::string_view text) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  const std::string lines = indented(shortened(text, most_verbatim_bytes), "");
  paragraph(fmt::format("{0}text\n{1}{0}", fence_for(lines, 3), lines));
}

void Markdown::table(const Table& table) {
  const std::vector<Table::Column> columns = table.columns();
  const auto& rows = table.rows();
  std::string headings = "\n|";
  std::string rule = "\n|";
  for (const Table::Column& column : columns) {
    headings += fmt::format(" {} |", rows.front()[column.index]);
    rule += column.to_the_right ? "--:|" : "---|";
  }
  for (std::size_t row = 1; row < rows.size(); ++row) {
    std::string line = row == 1 ? headings + rule + "\n|" : "|";
    for (const Table::Column& column : columns)
      line += fmt::format(" {} |", markdown_cell(rows[row][column.index]));
    if (!add(line + "\n")) ++rows_left_out_;
  }
}

void Markdown::fold(const std::string& summary, const std::function<void()>& add_inside) {
  paragraph(fmt::format("<details><summary>{}</summary>", summary));
  const bool opened = !full_;
  add_inside();
  if (opened) text_ += "\n</details>\n";
}

std::string Markdown::text() const {
  if (!full_) return text_;
  return text_ + fmt::format("\nCut to fit a GitHub comment{}. `--format text` shows everything.\n",
                             rows_left_out_ > 0 ? ", by " + counted(rows_left_out_, "row") : "");
}

}  // namespace kerf
