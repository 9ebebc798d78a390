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

}  // namespace kerf
