#include "base/text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/locale/utf.hpp>

namespace kerf {
namespace {

using Utf8 = boost::locale::utf::utf_traits<char>;

std::string spell_out(std::string_view text, bool (*unwanted)(char32_t)) {
  std::string out;
  out.reserve(text.size());
  while (!text.empty()) {
    const char* next = text.data();
    const char32_t point = Utf8::decode(next, text.data() + text.size());
    const bool is_valid = boost::locale::utf::is_valid_codepoint(point);
    const std::string_view piece = text.substr(0, is_valid ? next - text.data() : 1);
    if (is_valid && !unwanted(point)) {
      out += piece;
    } else {
      for (const char byte : piece) {
        out += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
      }
    }
    text.remove_prefix(piece.size());
  }
  return out;
}

bool steers_a_terminal(char32_t value) {
  const bool reorders =
      (value >= 0x202a && value <= 0x202e) || (value >= 0x2066 && value <= 0x2069);
  return value < 0x20 || (value >= 0x7f && value <= 0x9f) || reorders;
}

}  // namespace

std::string valid_utf8(std::string_view text) {
  return spell_out(text, [](char32_t value) { return value == 0; });
}

std::string printable(std::string_view text) { return spell_out(text, steers_a_terminal); }

std::string shortened(std::string_view text, std::size_t bytes) {
  return valid_utf8(text.substr(0, bytes)) + (text.size() > bytes ? " [...]" : "");
}

bool keep_end(std::string& text, std::size_t bytes) {
  const bool longer = text.size() > bytes;
  if (longer) text.erase(0, text.size() - bytes);
  return longer;
}

std::size_t count_characters(std::string_view utf8) {
  return std::ranges::count_if(utf8, Utf8::is_lead);
}

std::string trimmed(std::string_view text) {
  constexpr std::string_view padding{" \t\r\n\0", 5};
  const std::size_t first = text.find_first_not_of(padding);
  if (first == std::string_view::npos) return {};
  return std::string(text.substr(first, text.find_last_not_of(padding) - first + 1));
}

std::string lower_case(std::string_view text) {
  std::string out(text);
  for (char& letter : out) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return out;
}

bool contains_ignoring_case(std::string_view text, std::string_view part) {
  return lower_case(text).find(lower_case(part)) != std::string::npos;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  if (text.empty()) return pieces;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    pieces.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return pieces;
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  return fmt::format("{}", fmt::join(pieces, separator));
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : noun.ends_with("ch") ? "es" : "s");
}

std::string shell_word(std::string_view text) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./@";
  if (!text.empty() && text.find_first_not_of(plain) == std::string_view::npos) {
    return std::string(text);
  }
  return fmt::format("'{}'", join(split(text, '\''), "'\\''"));
}

// FNV-1a, with its high half folded down so that a remainder sees every bit.
std::uint64_t stable_hash(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash ^ hash >> 32;
}

}  // namespace kerf
