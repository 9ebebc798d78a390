#include "base/grouped_digits.hpp"

#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace kerf {
namespace {

bool has_digits(std::string_view text, std::size_t fewest) {
  return text.size() >= fewest && text.size() <= 3 &&
         text.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace

std::optional<std::string> find_grouped_digits(std::string_view list) {
  const std::vector<std::string> items = split(list, ',');
  const auto begins_anew = [&](std::size_t at) {
    return at == 0 || at == items.size() || items[at].starts_with(' ');
  };
  for (std::size_t first = 0, end = 1; first < items.size(); first = end++) {
    std::string number = trimmed(items[first]);
    if (!has_digits(number, 1) || number[0] == '0') continue;
    bool has_zero = false;
    for (; end < items.size() && has_digits(items[end], 3); ++end) {
      has_zero = has_zero || items[end][0] == '0';
      number += ',' + items[end];
    }
    const std::size_t groups = end - first;
    const bool stands_apart = groups < items.size() && begins_anew(first) && begins_anew(end);
    if (groups == 1 || !(has_zero || stands_apart)) continue;
    return fmt::format(
        "{} is a list of {} values; write a number without commas, and a list with a space after "
        "each comma",
        shortened(number, 60), groups);
  }
  return std::nullopt;
}

void refuse_grouped_digits(std::string_view list) {
  if (const auto finding = find_grouped_digits(list)) throw Error("{}", *finding);
}

}  // namespace kerf
