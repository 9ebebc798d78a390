// A kernel file that is written to be #included into C++ as a string.
#pragma once

#include <string>

namespace kerf::suite {

// What its raw string literals hold, with every line where it was. Any other text is unchanged.
std::string without_raw_string(const std::string& text);

}  // namespace kerf::suite
