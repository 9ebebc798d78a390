// GitHub's Markdown, within the size of a comment. Whatever a name or message holds stays text.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "report/table.hpp"

namespace kerf {

// One line, for use inside a paragraph or a cell. Unless it is plain words it becomes a code span,
// as backslashes do not stop GitHub from making mentions, links, emoji and formulas of it.
std::string markdown_text(std::string_view text);

// Once a part does not fit, it and all later ones are left out, so add what matters most first.
class Markdown {
 public:
  void paragraph(const std::string& markup);
  void verbatim(std::string_view text);
  void table(const Table& table);

  // What `add_inside` adds, behind a line that opens it. `summary` must be kerf's own words.
  void fold(const std::string& summary, const std::function<void()>& add_inside);

  // With a last line that says how much was left out.
  std::string text() const;

 private:
  bool add(const std::string& markup);

  std::string text_;
  bool full_ = false;
  std::size_t rows_left_out_ = 0;
};

}  // namespace kerf
