// Dates as programs, locales and spreadsheets spell them.
#pragma once

#include <array>
#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace kerf {

// How to read 01/02/2031.
enum class DateOrder { day_first, month_first };

constexpr auto spellings(DateOrder /*tag*/) {
  return std::to_array<std::string_view>({"day-first", "month-first"});
}

using Date = std::chrono::system_clock::time_point;

// Nothing if the text is no date from 1970 to 2200. One without a zone is UTC, so that a file reads
// the same everywhere. Throws Error if it can be read in two ways and no order is given.
std::optional<Date> parse_date(const std::string& text, std::optional<DateOrder> order);

}  // namespace kerf
