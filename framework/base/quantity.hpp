// Numbers with units or grouped digits, as people type and read them.
#pragma once

#include <charconv>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace kerf {

using Nanoseconds = std::chrono::nanoseconds;

// The whole of `text` as a number, whatever the locale.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
  if (parsed.ec != std::errc{} || parsed.ptr != text.data() + text.size()) return std::nullopt;
  return number;
}

// "500ms", "60s", "10m", "1.5h"; a bare number is seconds. Throws Error unless it is positive.
Nanoseconds parse_duration(std::string_view text);

// "500M", "1.5GiB": in powers of 1024; a bare number is bytes. Throws Error unless it is positive.
std::uint64_t parse_bytes(std::string_view text);

// "5%" as 0.05. The sign is required, as a bare 0.5 could mean either 0.5% or 50%.
double parse_percentage(std::string_view text);

// Three significant digits, never in exponent form.
std::string format_number(double value);
std::string format_time(double nanoseconds);
std::string format_time(Nanoseconds time);
std::string format_bytes(double bytes);

// What to tell the user, if items of the list seem to be one number. They do if a group begins with
// a zero, as in "4,096", or if other commas have a space after them, as in "16,384, 65,536".
std::optional<std::string> find_grouped_digits(std::string_view list);

// The same as an Error.
void refuse_grouped_digits(std::string_view list);

}  // namespace kerf
