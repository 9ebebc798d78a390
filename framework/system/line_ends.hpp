// Makes a text's line ends the same, whichever system saved it.
#pragma once

#include <string>
#include <string_view>

namespace kerf {

// CRLF, a bare CR, and the CR CR LF of a file that was converted twice each become LF.
inline std::string with_line_feeds(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    if (!rest.starts_with("\r\n") && !rest.starts_with("\r\r\n")) {
      out += rest[0] == '\r' ? '\n' : rest[0];
    }
  }
  return out;
}

}  // namespace kerf
