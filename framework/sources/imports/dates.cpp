#include "sources/imports/dates.hpp"

#include <ctime>

#include "base/error.hpp"
#include "base/quantity.hpp"
#include "base/text.hpp"

namespace kerf {
namespace {

constexpr int last_year = 2200;  // system_clock ends in 2262

// If `format` matches the start of `rest`, moves past it. strptime's locale is "C", as kerf sets
// none.
bool take_format(const char*& rest, const char* format, std::tm& parts) {
  std::tm tried = parts;
  const char* end = strptime(rest, format, &tried);
  if (end == nullptr) return false;
  rest = end;
  parts = tried;
  return true;
}

std::optional<Date> read_date_as(const std::string& text, const std::string& day_format) {
  using namespace std::chrono;
  std::tm parts{};
  const char* rest = text.c_str();
  if (!take_format(rest, day_format.c_str(), parts)) return std::nullopt;
  if (*rest == 'T' || *rest == '-' || *rest == '_' || *rest == ',') ++rest;
  for (const char* format : {"%I:%M:%S %p", "%I:%M %p", "%H:%M:%S", "%H:%M", "%H%M%S"}) {
    if (take_format(rest, format, parts)) break;
  }
  milliseconds fraction{};
  if (*rest == '.' || *rest == ',') {
    int weight = 100;
    for (++rest; *rest >= '0' && *rest <= '9'; ++rest, weight /= 10) {
      fraction += milliseconds(weight * (*rest - '0'));
    }
  }
  for (const char* format : {" UTC", " GMT", "%z"}) take_format(rest, format, parts);
  const int number = 1900 + parts.tm_year;
  const auto date = year(number) / (parts.tm_mon + 1) / parts.tm_mday;
  if (*rest != '\0' || !date.ok() || number < 1970 || number > last_year) return std::nullopt;
  return sys_days(date) + hours(parts.tm_hour) + minutes(parts.tm_min) +
         seconds(parts.tm_sec - parts.tm_gmtoff) + fraction;
}

std::optional<Date> read_date_as_any(const std::string& text,
                                     std::initializer_list<const char*> day_formats) {
  for (const char* format : day_formats) {
    if (const auto date = read_date_as(text, format)) return date;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Date> parse_date(const std::string& text, std::optional<DateOrder> order) {
  const std::string spelled = trimmed(text);
  if (const auto seconds = parse_number<std::uint32_t>(spelled); seconds && spelled.size() == 10) {
    return Date(std::chrono::seconds(*seconds));
  }
  if (const auto date = read_date_as_any(
          spelled, {"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d.%m.%y", "%d %b %Y",
                    "%d-%b-%Y", "%b %d, %Y", "%b %d %Y", "%a, %d %b %Y", "%a %d %b %Y",
                    "%a, %b %d, %Y", "%a %b %d %H:%M:%S %Y", "%a %b %d %H:%M:%S UTC %Y"})) {
    return date;
  }
  if (spelled.find_first_not_of("0123456789") == 8) return read_date_as(spelled, "%Y%m%d");

  const auto day_first = read_date_as_any(spelled, {"%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y"});
  const auto month_first = read_date_as_any(spelled, {"%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y"});
  if (!day_first || !month_first || day_first == month_first) {
    return day_first ? day_first : month_first;
  }
  if (!order) {
    throw Error(
        "its date '{}' may have the day or the month first; give --date-order day-first or "
        "--date-order month-first",
        spelled);
  }
  return order == DateOrder::day_first ? day_first : month_first;
}

}  // namespace kerf
