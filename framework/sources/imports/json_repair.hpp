// Mends what versions of Google Benchmark write that is not JSON.
#pragma once

#include <string>
#include <string_view>

namespace kerf {

// NaN and infinity become null, a locale's decimal comma becomes a point, and quotes, backslashes
// and control characters in strings get their escapes. Valid JSON stays as it is.
std::string repaired_json(std::string_view text);

}  // namespace kerf
