// Numbers as a spreadsheet saves them in some locale: 1234.5, 1,234.5, 1.234,5 or 1 234,5.
#pragma once

#include <optional>
#include <string_view>

namespace kerf {

// `decimal_mark` is '.' or ','. The other, a space or an apostrophe may stand between thousands.
std::optional<double> parse_local_number(std::string_view text, char decimal_mark);

}  // namespace kerf
