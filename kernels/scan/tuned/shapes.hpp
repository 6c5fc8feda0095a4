// How the tuned scan cuts up an array. A block scans a tile, and each of its threads a run of neighbouring
// elements. A warp can watch 32 tiles at once, so that many make a group.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace breakeven::gpu::tuned_scan {

constexpr unsigned kGroupTiles = 32;
constexpr int kTileWarps = 8;
constexpr int kTileThreads = 32 * kTileWarps;

struct TileShape {
  std::size_t run_registers;  // the most that a thread spends on its run
  std::uint64_t up_to_bytes;  // the longest array that the shape is used for

  // The length of a run, which is at least 3. It is odd, so that a warp's threads start in different banks of
  // shared memory.
  template <class T>
  constexpr int run() const {
    // A member that is narrower than a register still takes a whole one.
    const std::size_t registers_each = sizeof(T) / std::min<std::size_t>(alignof(T), 4);
    return static_cast<int>(std::max<std::size_t>(run_registers / registers_each, 3) - 1) | 1;
  }

  // The length of a tile.
  template <class T>
  constexpr std::uint64_t tile() const {
    return std::uint64_t{kTileThreads} * run<T>();
  }
};

// Short arrays get small tiles, which spread over more SMs. Long ones get large tiles, which wait less often.
// These fit the 64 KiB of shared memory that every GPU from sm_75 on can give a block.
inline constexpr std::array kTileShapes{TileShape{12, 4 << 20}, TileShape{56, INT64_MAX}};

}  // namespace breakeven::gpu::tuned_scan
