// kerf's two streams: results to stdout, and all else to stderr. Nothing on either is a command to
// a CI runner.
#pragma once

#include <string>

namespace kerf {

// Throws Error if stdout is full or closed. A reader that has left, as `head` does, is no error.
void print(const std::string& whole_lines);

// To stderr, for a command whose stdout is another program's.
void print_aside(const std::string& whole_lines);

// Both make the text printable.
void note(const std::string& text);
void warn(const std::string& text);

}  // namespace kerf
