#include "fft/plan.hpp"

#include <algorithm>
#include <bit>

namespace built_in {
namespace {

constexpr std::size_t points_of_item = 16;
constexpr std::size_t longest_pass = 4096;

// A point takes one float, and padding adds less than a quarter.
constexpr std::size_t local_bytes_of_point = 5;

// Measured on an H100. Fewer than 8 columns waste a share of each memory access, and small groups
// overlap their loads with each other's arithmetic better than large ones.
constexpr std::size_t fewest_columns = 8;
constexpr std::size_t most_columns = 32;
constexpr std::size_t best_items = 128;
constexpr std::size_t most_points = 8192;

Pass pass_of(std::size_t span, std::size_t length, std::size_t columns) {
  return {span, length, columns, columns * std::max<std::size_t>(length / points_of_item, 1)};
}

}  // namespace

std::vector<Pass> plan_fft(std::size_t n, std::size_t most_items, std::size_t local_bytes) {
  // A pass of 16 points needs no local memory, so that much fits any device.
  const std::size_t room = std::bit_floor(
      std::clamp(std::min(most_items * points_of_item, local_bytes / local_bytes_of_point),
                 points_of_item, most_points));
  if (n <= std::min(room, longest_pass)) {
    const std::size_t items = std::min(best_items, room / points_of_item);
    return {pass_of(1, n, std::max<std::size_t>(items / pass_of(1, n, 1).group, 1))};
  }
  const int most_bits = std::countr_zero(std::max(room / fewest_columns, points_of_item));
  std::vector<Pass> passes;
  for (std::size_t span = 1; span < n; span *= passes.back().length) {
    const int bits = std::countr_zero(n / span);
    const int passes_left = (bits + most_bits - 1) / most_bits;
    const std::size_t length = std::size_t{1} << bits / passes_left;
    passes.push_back(
        pass_of(span, length, std::min(room / std::max(length, points_of_item), most_columns)));
  }
  return passes;
}

}  // namespace built_in
