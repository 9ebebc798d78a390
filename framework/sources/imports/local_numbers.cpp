#include "sources/imports/local_numbers.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "base/quantity.hpp"

namespace kerf {
namespace {

// The bytes of the mark between thousands that `text` starts with; 0 if none.
std::size_t group_mark_bytes(std::string_view text, char decimal_mark) {
  for (const std::string_view mark : {".", ",", " ", "'", "\u00a0", "\u202f", "\u2019"}) {
    if (text.starts_with(mark) && mark.front() != decimal_mark) return mark.size();
  }
  return 0;
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

}  // namespace

std::optional<double> parse_local_number(std::string_view text, char decimal_mark) {
  std::string plain = text.starts_with('-') ? "-" : "";
  text.remove_prefix(plain.size());
  const std::string_view first = take_digits(text);
  plain += first;
  const bool may_group = !first.empty() && first.size() <= 3 && first.front() != '0';
  while (const std::size_t bytes = group_mark_bytes(text, decimal_mark)) {
    text.remove_prefix(bytes);
    const std::string_view group = take_digits(text);
    // Nobody groups the digits of a number with an exponent.
    if (!may_group || group.size() != 3 || text.find_first_of("eE") != text.npos) return {};
    plain += group;
  }
  plain += text;
  std::replace(plain.begin(), plain.end(), decimal_mark, '.');
  const auto number = parse_number<double>(plain);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

}  // namespace kerf
