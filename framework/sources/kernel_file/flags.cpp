#include "sources/kernel_file/flags.hpp"

#include "base/error.hpp"
#include "base/grouped_digits.hpp"
#include "base/text.hpp"
#include "sources/suite/parse/expression.hpp"

namespace kerf {
void add_by_parameter(ByParameter& values, const std::string& text, bool needs_name) {
  const std::string start = text.substr(0, text.find('='));
  const bool is_named = start != text && suite::is_name(start);
  const std::string value = is_named ? text.substr(start.size() + 1) : text;
  if (value.empty() || (needs_name && !is_named))
    throw Error("'{}' is not of the form NAME=VALUE", text);
  values[is_named ? start : ""] = value;
}

std::string given_for(const ByParameter& values, const std::string& name) {
  const auto found = values.find(name);
  return found == values.end() ? "" : found->second;
}

std::vector<std::string> listed_in(std::string_view text) {
  refuse_grouped_digits(text);
  std::vector<std::string> pieces(text.empty() ? 0 : 1);
  int depth = 0;
  for (const char letter : text) {
    if (letter == '(' || letter == '{' || letter == '[') ++depth;
    if (letter == ')' || letter == '}' || letter == ']') --depth;
    if (letter == ',' && depth == 0) {
      pieces.emplace_back();
    } else {
      pieces.back() += letter;
    }
  }
  for (std::string& piece : pieces) piece = trimmed(piece);
  return pieces;
}

std::vector<std::string> sizes_in(std::string_view text) {
  return suite::extent_in(text) ? split(text, 'x') : listed_in(text);
}

}  // namespace kerf
