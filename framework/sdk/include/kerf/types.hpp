// Host types with the size and alignment of a kernel's `half`, `bfloat16`, fp8 and vectors.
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

namespace detail {

// A sign, an exponent, and `FractionBits` more. A format with no infinity has numbers in its top
// exponent too, and only NaN above them.
template <class Bits, int FractionBits, bool HasInfinity = true>
class SmallReal {
 public:
  SmallReal() = default;
  explicit SmallReal(double value) {
    const double size = std::abs(value);
    int bits = std::isnan(size) ? nan_bits : overflow_bits;
    if (std::isfinite(size)) {
      // Subnormals share the step of the lowest exponent, and a carry runs into the next exponent.
      const int exponent = std::max(std::ilogb(std::max(size, 0x1p-99)), 1 - bias);
      const auto steps =
          static_cast<int>(std::nearbyint(std::ldexp(size, FractionBits - exponent)));
      bits = std::min(bits, (exponent + bias - 1) * unit + steps);
    }
    bits_ = static_cast<Bits>(bits | (std::signbit(value) ? sign_bit : 0));
  }

  operator float() const {
    const int bits = bits_ % sign_bit;
    float size = std::ldexp(static_cast<float>(bits % unit + (bits >= unit ? unit : 0)),
                            std::max(bits / unit, 1) - bias - FractionBits);
    if (bits >= overflow_bits) {
      size = HasInfinity && bits == overflow_bits ? std::numeric_limits<float>::infinity()
                                                  : std::numeric_limits<float>::quiet_NaN();
    }
    return bits_ >= sign_bit ? -size : size;
  }

 private:
  static constexpr int sign_bit = 1 << (8 * sizeof(Bits) - 1);
  static constexpr int unit = 1 << FractionBits;  // of the exponent
  static constexpr int bias = sign_bit / unit / 2 - 1;
  static constexpr int overflow_bits = sign_bit - (HasInfinity ? unit : 1);
  static constexpr int nan_bits = overflow_bits | (unit / 2);

  Bits bits_;
};

}  // namespace detail

// IEEE binary16. It converts to float by itself, and from a number by rounding to the nearest.
class Half : public detail::SmallReal<std::uint16_t, 10> {
 public:
  using SmallReal::SmallReal;
};

// CUDA's __nv_fp8_e4m3 and __nv_fp8_e5m2. They convert as Half does, and do not saturate.
using Fp8E4M3 = detail::SmallReal<std::uint8_t, 3, false>;
using Fp8E5M2 = detail::SmallReal<std::uint8_t, 2>;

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
inline constexpr bool is_narrow_real = std::is_same_v<T, Half> || std::is_same_v<T, BFloat16> ||
                                       std::is_same_v<T, Fp8E4M3> || std::is_same_v<T, Fp8E5M2>;
}  // namespace detail

// `Vector<float, 4>{1, 2, 3, 4}` is a float4. One of three lanes has room for four.
template <class T, std::size_t Lanes>
struct alignas(sizeof(T) * std::bit_ceil(Lanes)) Vector : std::array<T, Lanes> {
  static_assert(Lanes == 3 || (Lanes >= 2 && Lanes <= 16 && std::has_single_bit(Lanes)),
                "a vector has 2, 3, 4, 8 or 16 lanes");
};

}  // namespace sdk
}  // namespace kerf
