#include "sources/kernel_file/flags.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/quantity.hpp"
#include "base/system/files.hpp"
#include "base/text.hpp"
#include "sources/suite/parse/expression.hpp"
#include "worker/compile/tokens.hpp"

namespace kerf {

void add_by_parameter(ByParameter& values, const std::string& text, bool needs_name) {
  const std::string start = text.substr(0, text.find('='));
  const bool is_named = start != text && is_name(start);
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

std::vector<std::string> shape_in(const std::string& text) {
  std::vector<std::string> sizes = sizes_in(text);
  if (suite::extent_in(text)) std::reverse(sizes.begin(), sizes.end());
  return sizes;
}

std::optional<std::string> file_in(const std::string& value) {
  if (value.starts_with('@')) return value.substr(1);
  const auto pieces = listed_in(value);
  if (pieces.empty() || suite::constant_in(pieces[0]) || value.starts_with("random:") ||
      value == "random" || value == "index") {
    return std::nullopt;
  }
  const std::string extension = Path(value).extension();
  std::error_code absent;
  const bool is_file = (extension.size() > 1 && is_name(extension.substr(1))) ||
                       std::filesystem::is_regular_file(value, absent);
  return is_file ? std::optional(value) : std::nullopt;
}

std::string with_values(const std::string& expression, const ByParameter& values) {
  compile::Tokens tokens = compile::tokens_at({}, expression);
  bool is_changed = false;
  for (compile::Token& token : tokens) {
    const auto found = values.find(token.text);
    if (found == values.end()) continue;
    ByParameter others = values;
    others.erase(token.text);
    const std::string value = with_values(found->second, others);
    const bool is_plain = compile::tokens_at({}, value).size() == 1;
    token.text = is_plain ? value : "(" + value + ")";
    is_changed = true;
  }
  return is_changed ? compile::spelled(tokens) : expression;
}

}  // namespace kerf
