#include "base/text.hpp"

#include <fmt/core.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <boost/locale/utf.hpp>
#include <numeric>
#include <string_view>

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

// Levenshtein's distance, with a swap of neighbours as one edit.
std::size_t edits_between(const std::string& from, const std::string& to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  std::vector<std::size_t> two_above = row;
  for (std::size_t i = 1; i <= from.size(); ++i) {
    two_above = above;
    above = row;
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      row[j] = std::min(
          {above[j] + 1, row[j - 1] + 1, above[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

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

bool is_name(std::string_view text) {
  const auto is_part = [](unsigned char each) { return std::isalnum(each) != 0 || each == '_'; };
  return !text.empty() && text.find_first_of("0123456789") != 0 &&
         std::ranges::all_of(text, is_part);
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

std::optional<std::string> nearest(std::string_view word, const std::vector<std::string>& valid) {
  constexpr std::size_t longest_word = 64;
  const std::string given = lower_case(word.substr(0, longest_word));
  const std::size_t most_edits = (given.size() + 1) / 3;
  std::optional<std::string> best;
  std::size_t fewest = most_edits + 1;
  for (const std::string& each : valid) {
    const std::string candidate = lower_case(each.substr(0, longest_word));
    std::size_t edits = edits_between(given, candidate);
    // People shorten a name, as in `global` for `global_work_size`.
    if (given.size() >= 3 && candidate.starts_with(given)) edits = std::min(edits, most_edits);
    if (edits < fewest) best = each;
    fewest = std::min(fewest, edits);
  }
  return best;
}

std::string spelling_hint(std::string_view word, const std::vector<std::string>& valid) {
  if (const auto guess = nearest(word, valid)) return fmt::format("did you mean '{}'?", *guess);
  return valid.empty() ? "there is none" : "the choices are: " + shortened(join(valid, ", "), 400);
}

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
