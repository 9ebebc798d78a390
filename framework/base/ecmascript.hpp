// Patterns are ECMAScript's, as std::regex reads them, but PCRE2 matches them, as it bounds its
// work.
#pragma once

#include <string>
#include <string_view>

namespace kerf {

// Respells what the two read differently. Whether the pattern is valid is left to PCRE2.
std::string in_pcre_syntax(std::string_view pattern);

}  // namespace kerf
