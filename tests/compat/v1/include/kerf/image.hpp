// Images and samplers, which only OpenCL has.
#pragma once

#include <kerf/abi.h>
#include <kerf/error.hpp>
#include <kerf/grid.hpp>
#include <kerf/types.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

namespace kerf {
inline namespace sdk {

struct ImageFormat {
  Extent size{};               // in pixels
  std::uint32_t channels = 4;  // 1, 2 or 4
  bool normalized = false;     // a kernel reads integers of 8 or 16 bits as fractions
  bool output = false;         // poisoned again before the last iteration
};

// What a sampler gives outside the image. `repeat` and `mirror` need normalized coordinates.
enum class Edge : std::uint32_t {
  clamp = KERF_EDGE_CLAMP_TO_EDGE,
  border = KERF_EDGE_BORDER,
  repeat = KERF_EDGE_REPEAT,
  mirror = KERF_EDGE_MIRROR,
  none = KERF_EDGE_NONE,
};

struct Sampling {
  Edge edge = Edge::clamp;
  bool linear = false;      // or else the nearest pixel
  bool normalized = false;  // coordinates run from 0 to 1
};

// A kernel argument.
struct Sampler : kerf_sampler {
  explicit Sampler(const Sampling& how = {})
      : kerf_sampler{sizeof(kerf_sampler), static_cast<std::uint32_t>(how.edge), how.linear,
                     how.normalized} {}
};

namespace detail {

template <class T>
std::uint32_t channel_type(bool normalized) {
  static_assert(std::is_same_v<T, float> || std::is_same_v<T, Half> ||
                    (std::is_integral_v<T> && sizeof(T) <= 4),
                "a channel is a float, a kerf::Half or an integer of up to 32 bits");
  constexpr auto width = static_cast<std::uint32_t>(std::countr_zero(sizeof(T)));
  if (normalized) {
    if (!std::is_integral_v<T> || sizeof(T) > 2) {
      throw Stop(KERF_FAILED, "only integers of 8 or 16 bits can be normalized channels");
    }
    return (std::is_signed_v<T> ? KERF_CHANNEL_SNORM8 : KERF_CHANNEL_UNORM8) + width;
  }
  if (!std::is_integral_v<T>) return sizeof(T) == 2 ? KERF_CHANNEL_HALF : KERF_CHANNEL_FLOAT;
  return (std::is_signed_v<T> ? KERF_CHANNEL_INT8 : KERF_CHANNEL_UINT8) + width;
}

}  // namespace detail

// Made by State::image. T is one channel; values go pixel after pixel, row after row.
template <class T>
class Image {
 public:
  Image(const kerf_host* host, kerf_state* state, const ImageFormat& format)
      : host_(host), handle_(nullptr, host->image_release), count_(format.channels) {
    const auto& extent = format.size.sizes;
    const kerf_image_info info{sizeof(kerf_image_info),
                               format.size.dimensions,
                               {extent[0], extent[1], extent[2]},
                               format.channels,
                               detail::channel_type<T>(format.normalized),
                               format.output ? std::uint64_t{KERF_BUFFER_OUTPUT} : 0};
    kerf_image* made = nullptr;
    detail::check(host, host->image_create(state, &info, &made));
    handle_.reset(made);
    for (std::uint32_t axis = 0; axis < info.dimensions; ++axis) count_ *= extent[axis];
  }

  std::size_t size() const { return count_; }  // pixels times channels
  std::uint64_t bytes() const { return count_ * sizeof(T); }
  kerf_image* handle() const { return handle_.get(); }

  // Both wait for the device.
  void write(std::span<const T> from) const {
    detail::check(host_,
                  host_->image_write(handle(), from.size_bytes(), from.data(), KERF_TRANSFER_WAIT));
  }
  std::vector<T> read() const {
    std::vector<T> values(count_);
    detail::check(host_, host_->image_read(handle(), bytes(), values.data(), KERF_TRANSFER_WAIT));
    return values;
  }

 private:
  const kerf_host* host_;
  std::unique_ptr<kerf_image, void (*)(kerf_image*)> handle_;
  std::size_t count_;
};

}  // namespace sdk
}  // namespace kerf
