// Host types with the size and alignment of a kernel's `half`, `bfloat16` and vectors.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace kerf {
inline namespace sdk {

// IEEE binary16. It converts to float by itself, and from a number by rounding to the nearest.
class Half {
 public:
  Half() = default;
  explicit Half(double value) : bits_(std::signbit(value) ? sign_bit : 0) {
    const double size = std::abs(value);
    if (!(size < 65520)) {  // from there on, infinity is the nearest
      bits_ |= std::isnan(size) ? nan_bits : infinity_bits;
      return;
    }
    // Subnormals share the step of the lowest exponent, and a carry runs into the next exponent.
    const int exponent = std::ilogb(std::max(size, 0x1p-14));
    const auto steps = static_cast<int>(std::nearbyint(std::ldexp(size, 10 - exponent)));
    bits_ |= static_cast<std::uint16_t>((exponent + 14) * 1024 + steps);
  }

  operator float() const {
    const int field = (bits_ & infinity_bits) / 1024;
    const int fraction = bits_ % 1024;
    float size =
        std::ldexp(static_cast<float>(fraction + (field > 0 ? 1024 : 0)), std::max(field, 1) - 25);
    if (field == 31) {
      size = fraction == 0 ? std::numeric_limits<float>::infinity()
                           : std::numeric_limits<float>::quiet_NaN();
    }
    return (bits_ & sign_bit) != 0 ? -size : size;
  }

 private:
  static constexpr std::uint16_t sign_bit = 0x8000;
  static constexpr std::uint16_t infinity_bits = 0x7c00;
  static constexpr std::uint16_t nan_bits = 0x7e00;

  std::uint16_t bits_;
};

// A float with the first eight bits of its significand. It converts as Half does.
class BFloat16 {
 public:
  BFloat16() = default;
  explicit BFloat16(double value) {
    if (std::isfinite(value)) {
      const int exponent = std::ilogb(std::max(std::abs(value), 0x1p-126));
      value = std::ldexp(std::nearbyint(std::ldexp(value, 7 - exponent)), exponent - 7);
    }
    if (std::abs(value) >= 0x1p128) value *= std::numeric_limits<double>::infinity();
    bits_ =
        static_cast<std::uint16_t>(std::bit_cast<std::uint32_t>(static_cast<float>(value)) >> 16);
  }

  operator float() const { return std::bit_cast<float>(std::uint32_t{bits_} << 16); }

 private:
  std::uint16_t bits_;
};

namespace detail {
template <class T>
inline constexpr bool is_narrow_real = std::is_same_v<T, Half> || std::is_same_v<T, BFloat16>;
}  // namespace detail

// `Vector<float, 4>{1, 2, 3, 4}` is a float4. One of three lanes has room for four.
template <class T, std::size_t Lanes>
struct alignas(sizeof(T) * std::bit_ceil(Lanes)) Vector : std::array<T, Lanes> {
  static_assert(Lanes == 3 || (Lanes >= 2 && Lanes <= 16 && std::has_single_bit(Lanes)),
                "a vector has 2, 3, 4, 8 or 16 lanes");
};

}  // namespace sdk
}  // namespace kerf
