// Reads a text file however it was saved.
#pragma once

#include <cstddef>
#include <string>

namespace kerf {

// Gives UTF-8 without a byte-order mark, from UTF-8 or UTF-16. Throws Error, naming the file.
std::string read_text_file(const std::string& path, std::size_t most_bytes);

}  // namespace kerf
