// Notices a number such as 1,000 in a list whose items are parted by commas.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kerf {

// What to tell the user, if items of the list seem to be one number. They do if a group begins with
// a zero, as in "4,096", or if other commas have a space after them, as in "16,384, 65,536".
std::optional<std::string> find_grouped_digits(std::string_view list);

// The same as an Error.
void refuse_grouped_digits(std::string_view list);

}  // namespace kerf
