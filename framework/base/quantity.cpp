#include "base/quantity.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace kerf {
namespace {

std::string scaled(double value, double step, const std::array<const char*, 4>& units) {
  std::size_t unit = 0;
  for (; unit + 1 < units.size() && value >= 999.5; ++unit) value /= step;
  return fmt::format("{} {}", format_number(value), units.at(unit));
}

bool has_digits(std::string_view text, std::size_t fewest) {
  return text.size() >= fewest && text.size() <= 3 &&
         text.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace

Nanoseconds parse_duration(std::string_view text) {
  constexpr double longest_ns = 365 * 24 * 3600e9;
  constexpr std::array<std::pair<std::string_view, double>, 7> units{
      {{"us", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"min", 60e9}, {"m", 60e9}, {"h", 3600e9}, {"", 1e9}}};
  for (const auto& [unit, scale] : units) {
    if (!text.ends_with(unit)) continue;
    const auto number = parse_number<double>(trimmed(text.substr(0, text.size() - unit.size())));
    if (!number || !(*number * scale >= 1 && *number * scale <= longest_ns)) break;
    return Nanoseconds(std::llround(*number * scale));
  }
  throw Error("'{}' is not a time above zero and below a year, such as 500ms, 60s or 10m", text);
}

std::uint64_t parse_bytes(std::string_view text) {
  const std::size_t end = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::string unit = lower_case(trimmed(text.substr(end)));
  double bytes = parse_number<double>(text.substr(0, end)).value_or(0);
  for (const std::string prefix : {"", "k", "m", "g", "t"}) {
    if (bytes >= 1 && bytes < 0x1p62 &&
        (unit == prefix || unit == prefix + "b" || unit == prefix + "ib"))
      return static_cast<std::uint64_t>(bytes);
    bytes *= 1024;
  }
  throw Error("'{}' is no size, such as 500M or 10G", text);
}

double parse_percentage(std::string_view text) {
  if (text.ends_with('%')) {
    const auto number = parse_number<double>(trimmed(text.substr(0, text.size() - 1)));
    if (number && *number >= 0 && std::isfinite(*number)) return *number / 100;
  }
  throw Error("'{}' is not a percentage of zero or more with its sign, such as 5% or 0.5%", text);
}

std::string format_number(double value) {
  const double size = std::abs(value);
  int decimals = size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
  if (size > 0 && size < 0.9995) decimals = 2 - static_cast<int>(std::floor(std::log10(size)));
  return fmt::format("{:.{}f}", value, std::min(decimals, 9));
}

std::string format_time(double nanoseconds) {
  return scaled(nanoseconds, 1000, {"ns", "µs", "ms", "s"});
}

std::string format_time(Nanoseconds time) { return format_time(static_cast<double>(time.count())); }

std::string format_bytes(double bytes) { return scaled(bytes, 1024, {"B", "KiB", "MiB", "GiB"}); }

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
