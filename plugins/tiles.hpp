// Builds a kernel that streams through memory in tiles, shaped for the device.
#pragma once

#include <kerf/plugin.hpp>

#include <utility>

#include "common.hpp"

namespace built_in {

struct Tile {
  std::size_t group = 0;  // work-items
  std::size_t loads = 0;  // of 16 bytes, by each

  std::size_t bytes() const { return group * loads * 16; }
};

struct TiledKernel {
  kerf::Kernel kernel;
  Tile tile;

  kerf::Grid grid(std::size_t groups) const {
    return {.global = groups * tile.group, .local = tile.group};
  }
};

// A CPU runs a group's work-items in turn, so there one work-item takes a long tile by itself.
inline TiledKernel build_tiled(const kerf::State& state, const kerf::Source& source,
                               const char* name, Tile on_gpu) {
  Tile tile = tunes_for_cpu(state) ? Tile{.group = 1, .loads = 4096} : on_gpu;
  tile.group = std::bit_floor(std::min<std::size_t>(tile.group, state.device().max_group_size));
  for (;; tile.group /= 2) {
    auto kernel =
        state.kernel(source, name, define("GROUP", tile.group) + define("LOADS", tile.loads));
    if (allows_group(state, kernel, tile.group)) return {std::move(kernel), tile};
  }
}

}  // namespace built_in
