// Feeds any bytes to a suite's arithmetic. It may refuse them with an Error; a whole number that it
// gives must read back as itself.
#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "sources/suite/parse/expression.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace kerf::suite;
  const Written given{std::string(reinterpret_cast<const char*>(data), size)};
  const Scope scope({{"n", "4096"}, {"g", "16x8"}, {"T", "float"}});
  try {
    scope.text(given);
    const Number value = scope.number(given);
    const bool is_whole = std::abs(value) < 0x1p63L && value == std::floor(value);
    if (is_whole && constant_in(spell_number(value)) != value) std::abort();
    scope.sizes({given}, 1, true);
  } catch (const kerf::Error&) {
    // No expression, which is the usual case.
  }
  return 0;
}
