// The work-items of a kernel call.
#pragma once

#include <kerf/error.hpp>

#include <array>
#include <concepts>
#include <cstdint>
#include <string>
#include <type_traits>

namespace kerf {
inline namespace sdk {

// A size in one to three dimensions: `n`, `{width, height}` or `{x, y, z}`.
struct Extent {
  Extent() = default;
  template <std::integral... Sizes>
  requires(sizeof...(Sizes) >= 1 && sizeof...(Sizes) <= 3) Extent(Sizes... each)
      : sizes{checked(each)...}, dimensions(sizeof...(Sizes)) {}

  std::array<std::uint64_t, 3> sizes{};
  std::uint32_t dimensions = 0;

 private:
  template <class Size>
  static std::uint64_t checked(Size size) {
    if constexpr (std::is_signed_v<Size>) {
      if (size < 0) throw Stop(KERF_FAILED, "a grid has the negative size " + std::to_string(size));
    }
    return static_cast<std::uint64_t>(size);
  }
};

struct Grid {
  Extent global{};  // in work-items
  Extent local{};   // left out: the driver chooses
};

}  // namespace sdk
}  // namespace kerf
