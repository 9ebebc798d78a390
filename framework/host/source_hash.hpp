// A fingerprint of a kernel source and the headers that it includes.
#pragma once

#include <string>

namespace kerf {

struct SourceHash {
  std::string digits;  // 16 hexadecimal ones
  bool has_headers = false;
};

// Headers are sought beside the file that includes them, in the `-I` folders of `options`, and in
// the working folder. Conditions are not evaluated, so a header that is not used may count.
SourceHash hash_source(const std::string& source, const std::string& options);

}  // namespace kerf
