// Feeds any bytes to the reader of suites, which may refuse them only with an Error. Run it in
// examples/suites, with a copy of that folder as its corpus, so that the kernel files are found.
#include <cstdint>

#include "base/error.hpp"
#include "sources/suite/parse/suite_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    kerf::suite::read_suite_text({reinterpret_cast<const char*>(data), size}, "fuzz.yaml");
  } catch (const kerf::Error&) {
    // No suite, which is the usual case.
  }
  return 0;
}
