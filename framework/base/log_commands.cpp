#include "base/log_commands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string_view>

namespace kerf {
namespace {

// A runner trims all of Unicode's white space. Those above ASCII are told by their first bytes.
bool ends_in_blank_line(std::string_view text) {
  constexpr std::array<std::string_view, 4> wide{"\xe1\x9a", "\xe2\x80", "\xe2\x81", "\xe3\x80"};
  while (!text.empty() && text.back() != '\n' && text.back() != '\r') {
    if (std::string_view(" \t\v\f").find(text.back()) != text.npos) {
      text.remove_suffix(1);
    } else if (text.ends_with("\xc2\xa0") || text.ends_with("\xc2\x85")) {
      text.remove_suffix(2);
    } else if (text.size() >= 3 && std::ranges::count(wide, text.substr(text.size() - 3, 2)) > 0) {
      text.remove_suffix(3);
    } else {
      return false;
    }
  }
  return true;
}

bool is_log_command(std::string_view text, std::size_t at) {
  if (text[at] == ':') return ends_in_blank_line(text.substr(0, at));
  const std::size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz", at + 2);
  return end != text.npos && text[end] == '[';
}

}  // namespace

std::string without_log_commands(const std::string& text, Escape escape) {
  std::string out;
  out.reserve(text.size());
  const char* const letters = text.c_str();
  std::size_t copied = 0;
  for (std::size_t at = 0; at + 1 < text.size(); ++at) {
    const int mark = static_cast<unsigned char>(letters[at]);
    if ((mark != ':' && mark != '#') || letters[at + 1] != mark || !is_log_command(text, at))
      continue;
    out.append(text, copied, at + 1 - copied);
    out += escape == Escape::json  ? fmt::format("\\u{:04x}", mark)
           : escape == Escape::xml ? fmt::format("&#x{:x};", mark)
                                   : fmt::format("\\x{:x}", mark);
    copied = ++at + 1;
  }
  return out.append(text, copied);
}

}  // namespace kerf
