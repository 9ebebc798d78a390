#include "fft/plan.hpp"

#include <algorithm>
#include <bit>

namespace built_in {
namespace {

constexpr std::size_t longest_pass = 4096;

// As few passes as can be, and as alike in length. Their columns and groups are left to be set.
std::vector<Pass> split(std::size_t n, std::size_t longest) {
  const int most_bits = std::countr_zero(longest);
  std::vector<Pass> passes;
  for (std::size_t span = 1; span < n; span *= passes.back().length) {
    const int bits = std::countr_zero(n / span);
    const int passes_left = (bits + most_bits - 1) / most_bits;
    passes.push_back({.span = span, .length = std::size_t{1} << bits / passes_left});
  }
  return passes;
}

}  // namespace

std::vector<Pass> plan_for_gpu(std::size_t n, std::size_t most_items, std::size_t local_bytes) {
  constexpr std::size_t points_of_item = 16;  // so short a pass needs no local memory
  constexpr std::size_t bytes_of_point = 5;   // a float, and its share of the padding
  // Measured on an H100: fewer than 8 strided columns waste a share of each memory access, and
  // small groups are best at hiding each other's arithmetic behind their loads.
  constexpr std::size_t fewest_columns = 8;
  constexpr std::size_t most_columns = 32;
  constexpr std::size_t best_items = 128;

  const std::size_t items = std::bit_floor(std::clamp<std::size_t>(
      std::min(most_items, local_bytes / bytes_of_point / points_of_item), 1, 512));
  const std::size_t room = items * points_of_item;
  const bool whole = n <= std::min(room, longest_pass);
  auto passes = split(n, whole ? n : std::max(room / fewest_columns, points_of_item));
  for (Pass& pass : passes) {
    const std::size_t each = std::max<std::size_t>(pass.length / points_of_item, 1);
    pass.columns = whole ? std::max<std::size_t>(std::min(items, best_items) / each, 1)
                         : std::min(items / each, most_columns);
    pass.group = pass.columns * each;
  }
  return passes;
}

std::vector<Pass> plan_for_cpu(std::size_t n, std::size_t local_bytes) {
  constexpr std::size_t bytes_of_row = 72;  // 8 points, and their share of the roots
  auto passes = split(
      n, std::clamp<std::size_t>(std::bit_floor(local_bytes / bytes_of_row), 64, longest_pass));
  for (Pass& pass : passes) {
    pass.columns = 64;  // enough to share the work on the roots
    pass.group = 1;
  }
  return passes;
}

}  // namespace built_in
