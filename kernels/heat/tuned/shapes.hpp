// What each kernel is compiled for, and the shared memory that follows from it. The numbers are the fastest
// that were found on an H100. A rule with a source keeps more in registers, so it gets smaller shapes.
#pragma once

#include <cstddef>

namespace breakeven::gpu::tuned_heat {

// The widest load or store. A packet is as many neighbouring cells as fit in one.
constexpr int kBytesPerPacket = 16;

// strips.cuh
struct StripShape {
  int packets;  // in a lane's row; odd, so that lanes reach different banks of shared memory
  int stages;   // in a warp
  int warps;
  int blocks_per_sm;
  int batches;  // in the ring: one for each warp, and the rest on their way from global memory
  // Half of the blocks pass their batches from the last warp to the first. A relay's first warp has the most
  // rows to do, and two blocks' first warps would otherwise share a scheduler.
  bool mirrored;

  constexpr std::size_t shared_bytes(int grids) const {
    return std::size_t{kBytesPerPacket} * packets * 32 * grids * warps * batches;
  }
};

constexpr StripShape strip_shape(int cell_bytes, int grids) {
  return {.packets = grids == 1 ? 5 : 3,
          .stages = 4,
          .warps = 4,
          .blocks_per_sm = 2,
          .batches = 6,
          .mirrored = cell_bytes == 8};
}

// tiles.cuh
struct TileShape {
  int lanes;  // the threads across a tile
  int wide;   // a thread's patch, in cells
  int tall;
  int most_warps;

  constexpr std::size_t shared_bytes(int warps, int cell_bytes) const {
    return std::size_t{4} * warps * 32 * wide * cell_bytes;
  }
};

constexpr TileShape kSmallTile{16, 4, 6, 8};

constexpr TileShape large_tile(int cell_bytes, int grids) {
  return cell_bytes * grids <= 8 ? TileShape{32, 4, 14, 8} : TileShape{32, 4, 7, 8};
}

// columns.cuh
struct ColumnShape {
  int lanes;  // the threads across a column
  int tall;   // a thread's patch is this many rows of one packet
  int stages;
  int ring;  // the planes of input in shared memory
  int most_warps;
  // The first stage reads its oldest plane from the ring again, which frees registers for another stage.
  bool rereads;
  // Where in a turn the block meets, and where it fetches. Any stage gives the same result.
  int barrier_stage;
  int fetch_stage;

  constexpr std::size_t shared_bytes(int warps, int grids) const {
    return std::size_t{32} * warps * (4 * stages + ring * grids * tall) * kBytesPerPacket;
  }
};

constexpr ColumnShape column_shape(int cell_bytes, int grids) {
  if (cell_bytes == 4)
    return grids == 1 ? ColumnShape{16, 4, 5, 6, 8, true, 0, 2} : ColumnShape{16, 3, 4, 5, 8, false, 0, 2};
  return grids == 1 ? ColumnShape{32, 4, 4, 6, 8, false, 2, 1} : ColumnShape{32, 4, 3, 5, 8, false, 0, 2};
}

// boxes.cuh
constexpr int kMostBoxThreads = 1024;
constexpr int kBoxCellsPerThread = 4;

// The shapes as types, since nvcc cannot launch a kernel that has a struct for a template argument.
struct SmallTile {
  static constexpr TileShape kValue = kSmallTile;
};

template <int kCellBytes, int kGrids>
struct LargeTile {
  static constexpr TileShape kValue = large_tile(kCellBytes, kGrids);
};

template <int kCellBytes, int kGrids>
struct Strip {
  static constexpr StripShape kValue = strip_shape(kCellBytes, kGrids);
};

template <int kCellBytes, int kGrids>
struct Column {
  static constexpr ColumnShape kValue = column_shape(kCellBytes, kGrids);
};

}  // namespace breakeven::gpu::tuned_heat
