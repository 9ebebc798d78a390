// Matches results across runs that hold one device under several driver versions.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "results/store/figure_table.hpp"

namespace kerf {

inline std::string_view driver_version_of(const Result& result) {
  return result.device.driver_version;
}
inline std::string_view driver_version_of(const Figures& figures) { return figures.driver_version; }

// Of `candidates`, picks the one to hold `fresh` against: that of the same version, or else the
// only one whose version is none of the `rivals'` (the results of fresh's own run). Null if there
// is none.
template <class Earlier, class Fresh>
const Earlier* counterpart(const std::vector<const Earlier*>& candidates, const Fresh& fresh,
                           const std::vector<const Fresh*>& rivals) {
  const Earlier* unclaimed = nullptr;
  std::size_t count = 0;
  for (const Earlier* candidate : candidates) {
    const auto same_version = [&](const Fresh* other) {
      return driver_version_of(*other) == driver_version_of(*candidate);
    };
    if (same_version(&fresh)) return candidate;
    if (std::ranges::any_of(rivals, same_version)) continue;
    unclaimed = candidate;
    ++count;
  }
  return count == 1 ? unclaimed : nullptr;
}

}  // namespace kerf
