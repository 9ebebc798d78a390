// What a comparison can say about one metric of one case on one device.
#pragma once

#include <array>
#include <string_view>

namespace kerf {

enum class Verdict { regression, improvement, unchanged, inconclusive, added, missing, broken };

constexpr auto spellings(Verdict /*tag*/) {
  return std::to_array<std::string_view>(
      {"regression", "improvement", "unchanged", "inconclusive", "new", "missing", "broken"});
}

// Why a case is slower, or faster.
enum class Cause { code, driver, machine };

constexpr auto spellings(Cause /*tag*/) {
  return std::to_array<std::string_view>({"code", "driver", "machine"});
}

// What a command comes to. The values are the exit statuses.
enum class Conclusion { fine = 0, regression = 1, broken = 3 };

// What the noise was learned from.
enum class Basis { launches, history, pairs };

constexpr auto spellings(Basis /*tag*/) {
  return std::to_array<std::string_view>({"launches", "history", "pairs"});
}

}  // namespace kerf
