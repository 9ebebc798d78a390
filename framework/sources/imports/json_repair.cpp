#include "sources/imports/json_repair.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace kerf {
namespace {

bool starts_json_escape(std::string_view text) {
  if (text.size() < 2) return false;
  if (text[1] != 'u') return std::string_view("\"\\/bfnrt").find(text[1]) != text.npos;
  return text.size() >= 6 &&
         text.substr(2, 4).find_first_not_of("0123456789abcdefABCDEF") == text.npos;
}

// Whether a quote before `rest` is the end of a string. A line end counts, so that a missing comma
// is reported where it is.
bool follows_json_string(std::string_view rest) {
  const std::size_t next = rest.find_first_not_of(" \t");
  return next == rest.npos || std::string_view(",:}]\r\n").find(rest[next]) != rest.npos;
}

// Old versions escape nothing: neither a Windows path nor a quote in a name.
void copy_json_string(std::string_view& text, std::string& out) {
  out += '"';
  for (text.remove_prefix(1); !text.empty();) {
    const char letter = text.front();
    const std::size_t length = letter == '\\' && starts_json_escape(text) ? 2 : 1;
    const bool closes = letter == '"' && follows_json_string(text.substr(1));
    if (length == 1 && !closes &&
        (letter == '"' || letter == '\\' || static_cast<unsigned char>(letter) < 0x20)) {
      out += fmt::format("\\u{:04x}", static_cast<int>(letter));
    } else {
      out += text.substr(0, length);
    }
    text.remove_prefix(length);
    if (closes) return;
  }
}

// Under setlocale the library's printf writes 1,25e+02.
bool starts_with_decimal_comma(std::string_view value) {
  if (value.starts_with('-')) value.remove_prefix(1);
  if (value.size() < 4 || value[0] < '0' || value[0] > '9' || value[1] != ',') return false;
  const std::size_t end = value.find_first_not_of("0123456789", 2);
  return end > 2 && end != value.npos && value[end] == 'e';
}

// What follows a colon, as far as it is a bare word or number.
void copy_json_word(std::string_view& text, std::string& out) {
  const std::size_t start = std::min(text.find_first_not_of(" \t\r\n"), text.size());
  out += text.substr(0, start);
  text.remove_prefix(start);
  const bool comma = starts_with_decimal_comma(text);
  const std::size_t end = text.find_first_of(" \t\r\n,:\"{}[]", comma ? text.find(',') + 1 : 0);
  std::string word(text.substr(0, end));
  text.remove_prefix(word.size());
  if (comma) word[word.find(',')] = '.';
  const std::string lower = lower_case(word.substr(word.starts_with('-') ? 1 : 0, 3));
  out += lower == "nan" || lower == "inf" || lower == "1.#" ? "null" : word;
}

}  // namespace

std::string repaired_json(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  while (!text.empty()) {
    const char letter = text.front();
    if (letter == '"') {
      copy_json_string(text, out);
      continue;
    }
    out += letter;
    text.remove_prefix(1);
    if (letter == ':') copy_json_word(text, out);
  }
  return out;
}

}  // namespace kerf
