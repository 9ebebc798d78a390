// Rounds grids and buffers up, as kernels that were written for pyoclk may lean on that.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <vector>

namespace kerf::suite {

inline std::size_t rounded_up(std::size_t size, std::size_t multiple) {
  return (size + multiple - 1) / multiple * multiple;
}

// `local` is empty if the driver chooses. pyoclk cuts it down to the global size.
inline void pad_grid(std::vector<std::size_t>& global, std::vector<std::size_t>& local,
                     bool cuts_local) {
  constexpr std::size_t multiple = 4;
  for (std::size_t at = 0; at < global.size(); ++at) {
    if (cuts_local && !local.empty()) {
      const std::size_t padded = rounded_up(global[at], multiple);
      local[at] = std::min(local[at], padded);
      global[at] = rounded_up(padded, local[at]);
    } else {
      global[at] = rounded_up(global[at], std::lcm(local.empty() ? 1 : local[at], multiple));
    }
  }
}

// Beyond pyoclk: a buffer that had an element for every work-item keeps one for each added item.
inline std::size_t padded_count(std::size_t count, std::size_t items_asked, std::size_t items) {
  constexpr std::size_t multiple = 64;
  return rounded_up(std::max(count, count >= items_asked ? items : 0), multiple);
}

}  // namespace kerf::suite
