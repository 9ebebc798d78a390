// The layout of an image, and the ways to sample one. The enums count as the plugin ABI's do.
#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>

namespace kerf {

enum class ChannelType {
  float32,
  float16,
  int8,
  int16,
  int32,
  uint8,
  uint16,
  uint32,
  snorm8,
  snorm16,
  unorm8,
  unorm16
};

inline constexpr std::array<std::size_t, 12> channel_bytes{4, 2, 1, 2, 4, 1, 2, 4, 1, 2, 1, 2};

struct ImageLayout {
  std::uint32_t dimensions = 2;
  std::array<std::size_t, 3> extent{1, 1, 1};
  std::uint32_t channels = 4;  // 1, 2 or 4
  ChannelType type = ChannelType::float32;
};

enum class EdgeMode : std::uint8_t { clamp, border, repeat, mirror, none };

struct SamplerMode {
  EdgeMode edge = EdgeMode::clamp;
  bool linear = false;
  bool normalized = false;
  // NOLINTNEXTLINE(modernize-use-nullptr): there is no pointer
  auto operator<=>(const SamplerMode&) const = default;
};

}  // namespace kerf
