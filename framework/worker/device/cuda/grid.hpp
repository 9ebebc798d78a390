// From a grid in work-items to CUDA's blocks and threads.
#pragma once

#include <array>

#include "worker/device/queue.hpp"

namespace kerf::cuda {

struct Blocks {
  std::array<unsigned, 3> count{1, 1, 1};
  std::array<unsigned, 3> size{1, 1, 1};
};

// Chooses a local size that divides the grid where the shape has none. Throws `skipped` if there
// are more groups along an axis than `most_groups` allows.
Blocks to_blocks(const Signature& signature, const DispatchSize& shape,
                 const std::array<unsigned, 3>& most_groups);

}  // namespace kerf::cuda
