// The headers that a kernel source includes: from memory, from kerf itself, or from the disk.
#pragma once

#include <string>

#include "base/kernel.hpp"

namespace kerf {

struct SourceHash {
  std::string digits;       // 16 hexadecimal ones
  bool reads_disk = false;  // the source includes a header from there
};

// A fingerprint of the text and its headers. One on the disk is sought beside the file that
// includes it, in the `-I` folders of the options, and in the working folder. Conditions are not
// evaluated, so a header that is not used may count.
SourceHash hash_source(const ProgramSource& source);

// The text with each header from memory or from kerf written out in place, and #line directives
// that keep every line's own file and number. The compiler is left to find the others.
std::string with_embedded_headers(const ProgramSource& source);

// The same with those from the disk too.
std::string with_all_headers(const ProgramSource& source);

}  // namespace kerf
