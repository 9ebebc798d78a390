// Turns a queue's timestamps into nanoseconds.
#pragma once

#include <cstdint>

namespace kerf::vulkan {

class Ticks {
 public:
  Ticks(std::uint32_t valid_bits, float period_ns)
      : unused_bits_(64 - valid_bits), period_ns_(period_ns) {}

  // A counter of few bits wraps, so each stamp is taken to be the one nearest to the last. The
  // result is above 0.
  std::uint64_t to_ns(std::uint64_t stamp) {
    if (!has_begun_) ticks_ = stamp << unused_bits_ >> unused_bits_;
    has_begun_ = true;
    ticks_ += static_cast<std::int64_t>((stamp - ticks_) << unused_bits_) >> unused_bits_;
    // Only differences count, and these bits are years.
    constexpr std::uint64_t kept = (std::uint64_t{1} << 56) - 1;
    return 1 + static_cast<std::uint64_t>(static_cast<long double>(ticks_ & kept) * period_ns_);
  }

 private:
  std::uint32_t unused_bits_;
  long double period_ns_;
  std::uint64_t ticks_ = 0;
  bool has_begun_ = false;
};

}  // namespace kerf::vulkan
