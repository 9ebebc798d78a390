#include "worker/device/cuda/grid.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace kerf::cuda {

Blocks to_blocks(const Signature& signature, const DispatchSize& shape,
                 const std::array<unsigned, 3>& most_groups) {
  Blocks blocks;
  std::size_t room = std::min<std::size_t>(256, signature.max_group_size);
  for (std::uint32_t axis = 0; axis < shape.dimensions; ++axis) {
    const std::size_t global = shape.global.at(axis);
    std::size_t size = shape.local.at(axis);
    if (size == 0) {
      size = std::min({room, global, signature.max_group_shape.at(axis)});
      while (global % size != 0) --size;
      room /= size;
    }
    if (global / size > most_groups.at(axis)) {
      throw CaseError(Status::skipped,
                      "kernel {}: {} work-groups in dimension {} are above CUDA's limit of {}",
                      signature.name, global / size, axis, most_groups.at(axis));
    }
    blocks.size.at(axis) = static_cast<unsigned>(size);
    blocks.count.at(axis) = static_cast<unsigned>(global / size);
  }
  return blocks;
}

}  // namespace kerf::cuda
