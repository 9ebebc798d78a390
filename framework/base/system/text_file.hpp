// Reads a text file however it was saved.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace kerf {

// Gives UTF-8 without a byte-order mark, from UTF-8 or UTF-16. Throws Error, naming the file.
std::string read_text_file(const std::string& path, std::size_t most_bytes);

// CRLF, a bare CR, and the CR CR LF of a file that was converted twice each become LF.
std::string with_line_feeds(std::string_view text);

}  // namespace kerf
