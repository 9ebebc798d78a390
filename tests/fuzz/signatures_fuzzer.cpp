// Feeds any bytes to the reader of kernels' signatures, which may refuse them only with an Error.
// examples/suites is a good corpus to start from.
#include <cstdint>

#include "base/error.hpp"
#include "sources/suite/parse/signatures.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text(reinterpret_cast<const char*>(data), size);
  if (text.find("include") != std::string::npos) return 0;  // it could name any file on the disk
  try {
    kerf::suite::read_signatures({.text = text});
  } catch (const kerf::Error&) {
    // A mistake in a directive.
  }
  return 0;
}
