#include "worker/measure/placement.hpp"

#include <algorithm>
#include <array>
#include <random>

namespace kerf {

std::vector<std::unique_ptr<Memory>> draw_placement(Queue& queue) {
  // A driver gives whole pages to large buffers, and packs small ones into a page that they share.
  constexpr std::uint64_t page = 2 << 20;
  constexpr std::uint64_t slot = 512;
  const std::uint64_t most_pages =
      std::clamp<std::uint64_t>(queue.device().memory.bytes / 512 / page, 1, 64);
  std::random_device random;
  std::vector<std::unique_ptr<Memory>> taken;
  for (const auto& [unit, most] : {std::pair{page, most_pages}, {slot, page / 2 / slot}}) {
    taken.push_back(
        queue.allocate(unit * std::uniform_int_distribution<std::uint64_t>(1, most)(random)));
    // OpenCL finds a buffer its place at its first use.
    queue.fill({taken.back().get()}, 4, std::array<std::byte, 4>{});
  }
  queue.drain();
  return taken;
}

}  // namespace kerf
