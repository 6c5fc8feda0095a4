// What each kernel is compiled for, and the shared memory that follows from it. A shape is the largest whose
// cells leave a rule room to work in a thread's 255 registers. The budgets were set by timing on an H100.
#pragma once

#include <breakeven/gpu.hpp>

#include <algorithm>
#include <cstddef>
#include <numeric>

namespace breakeven::gpu::tuned_heat {

// The widest load or store.
constexpr int kBytesPerPacket = 16;

// What is known of a rule before it is compiled.
struct RuleSize {
  int rank = 2;
  int radius = 1;
  int cell_bytes = 4;
  int source_bytes = 0;  // 0 without a source
  // Whether it may read cells that lie on none of the axes through its own, and whether it may not.
  bool corners = true;
  bool star = true;
  bool pair = false;  // a cell is two fields of four bytes

  // The fewest cells that fill whole packets.
  constexpr int grain() const { return kBytesPerPacket / std::gcd(kBytesPerPacket, cell_bytes); }
  constexpr int cell_words() const { return cell_bytes / 4; }
  constexpr int source_words() const { return (source_bytes + 3) / 4; }
  constexpr int words() const { return cell_words() + source_words(); }
  // Whether 64 registers are likely to be enough for a few cells.
  constexpr bool light() const { return radius == 1 && cell_words() <= 2 && source_words() <= 2; }

  // The registers that one stage of a pipeline keeps for each cell of a slice.
  constexpr int stage_words() const { return radius * (2 * cell_words() + source_words()); }
  // A rule on several fields has more values of its own in flight.
  constexpr int working_words() const { return pair ? 8 : 8 * std::max(cell_words() - 2, 0); }
};

// sweeps.cuh
struct SweepShape {
  int stack;       // a thread's chunks, one from each of so many slices
  int tall_stack;  // for unaligned rows, whose chunks are single cells; or 0
  int lanes;       // the most threads along a row
  int blocks_per_sm;
};

constexpr int kSweepThreads = 256;

constexpr SweepShape sweep_shape(RuleSize rule) {
  const int stack = rule.cell_bytes * rule.grain() > kBytesPerPacket ? 2 : 4;
  return {.stack = stack,
          .tall_stack = rule.light() ? 8 : 0,
          .lanes = rule.radius > 2 ? 32 : 64,
          .blocks_per_sm = rule.light() && (rule.rank == 2 || !rule.corners) ? 4 : 2};
}

// boxes.cuh
struct BoxShape {
  int most_threads;
  int cells;  // of a thread
};

constexpr BoxShape box_shape(RuleSize rule) {
  if (rule.light()) return {1024, 4};
  return {512, 2};
}

constexpr int kSides = 6;  // a box is followed by the value of each fixed edge

// bricks.cuh
struct BrickShape {
  int threads;
  // A thread works out a stack of cells at a time, a run along a row in each of several planes.
  int wide;
  int deep;
};

constexpr BrickShape brick_shape(RuleSize rule) {
  if (rule.light()) return {512, 4, 4 / rule.cell_words()};
  if (rule.radius == 2 && rule.words() == 1) return {512, 4, 2};
  return {512, 2, rule.words() > 3 ? 1 : 2};
}

constexpr int kParcelCells = 3;

// Where things lie in the shared memory of a block that owns a brick of at most x * y * z cells.
struct BrickLayout {
  static constexpr std::size_t kRouteBytes = 20;

  // Consecutive threads take consecutive rows, and go on in the next layer of stacks. The padding of rows and
  // planes keeps their cells in different banks.
  int pitch;
  int plane;
  int cells;  // in one copy of the brick, with its ghosts
  int rows;   // of a layer
  int layers;
  int stacks;
  int parcels = 0;

  BREAKEVEN_HOST_DEVICE BrickLayout(int x, int y, int z, int radius, bool corners, int wide, int deep)
      : x_(x), y_(y), z_(z), radius_(radius), corners_(corners) {
    const int runs = (x + wide - 1) / wide;
    const int pad = 2 * radius;
    layers = (z + deep - 1) / deep;
    rows = (y + deep - 1) / deep * deep;
    pitch = (runs * wide + pad) | 1;
    plane = pitch * (rows + pad);
    plane += (rows / deep * pitch - plane) & (32 / deep - 1);
    cells = (plane * (layers * deep + pad) + 15) / 16 * 16;
    stacks = runs * rows * layers;
    for (int axes = 1; axes < 8; ++axes) parcels += parcels_beyond(axes);
  }

  // For the ghosts that lie beyond either end of each axis that has a bit in `axes`, and of no other.
  BREAKEVEN_HOST_DEVICE int parcels_beyond(int axes) const {
    const int count = (axes & 1) + (axes >> 1 & 1) + (axes >> 2);
    if (count > 1 && !corners_) return 0;
    const int slab = ((axes & 1) != 0 ? radius_ : x_) * ((axes & 2) != 0 ? radius_ : y_) *
                     ((axes & 4) != 0 ? radius_ : z_);
    // Two letters fill a sector of the cache. Whole warps keep the rows of a large slab in different banks.
    const int together = slab % 32 == 0 && slab >= 512 ? 32 : 2;
    return (slab + together * kParcelCells - 1) / (together * kParcelCells) * together << count;
  }

  std::size_t shared_bytes(RuleSize rule) const {
    return std::size_t(cells) * (2 * rule.cell_bytes + rule.source_bytes) + kRouteBytes * parcels +
           4UL * stacks;
  }

 private:
  int x_, y_, z_, radius_;
  bool corners_;
};

// patch.cuh
BREAKEVEN_HOST_DEVICE constexpr int seam_rows(int tall, int radius) {
  return tall < 2 * radius ? tall : 2 * radius;
}

constexpr std::size_t seam_bytes(RuleSize rule, int lanes, int wide, int tall, int warps, int slots) {
  return std::size_t(32 * warps + lanes) * wide * rule.cell_bytes * seam_rows(tall, rule.radius) * slots;
}

// tiles.cuh
struct TileShape {
  int lanes;  // the threads across a tile
  int wide;   // a thread's patch, in cells
  int tall;   // 0 if the rule is too heavy for tiles
  int most_warps;

  constexpr std::size_t shared_bytes(RuleSize rule, int warps) const {
    return seam_bytes(rule, lanes, wide, tall, warps, 2);
  }
};

constexpr TileShape tile_shape(RuleSize rule, int lanes, int tallest) {
  constexpr int kWide = 4;
  const int rows = (144 / kWide - 4 * rule.radius * rule.cell_words()) / rule.words();
  const int tall = std::min(rows, std::max(tallest, 2 * rule.radius));
  return {lanes, kWide, rule.rank == 2 && tall >= 2 * rule.radius ? tall : 0, 8};
}

// strips.cuh
struct StripShape {
  int wide;    // a lane's cells in a row; an odd number of grains, so that lanes reach different banks
  int stages;  // in a warp; 0 if the rule is too heavy for strips
  int warps = 4;
  int blocks_per_sm = 2;
  int batches = 6;  // in the ring: one for each warp, and the rest on their way from global memory
  // Half of the blocks pass their batches from the last warp to the first. A relay's first warp has the most
  // rows to do, and two blocks' first warps would otherwise share a scheduler.
  bool mirrored = false;

  constexpr std::size_t shared_bytes(RuleSize rule) const {
    return std::size_t{32} * wide * (rule.cell_bytes + rule.source_bytes) * warps * batches;
  }
};

// From a radius of 2, a rule with corners gets a shape of its own, whose stage also keeps the cells on each
// side of a lane's. Its arithmetic takes so long that a stage a warp is enough, and a longer loop is slower.
constexpr StripShape strip_shape(RuleSize rule, bool corners) {
  if (rule.rank == 3 || (corners && (rule.radius == 1 || !rule.corners))) return {};
  if (!corners && !rule.star && strip_shape(rule, true).stages > 0) return {};
  const int beside = corners ? 4 * rule.radius * rule.radius * rule.cell_words() : 0;
  for (int wide = 5 * rule.grain(); wide >= rule.radius; wide -= 2 * rule.grain()) {
    const int fitting = (160 - rule.working_words()) / (wide * rule.stage_words() + beside);
    if (wide * rule.words() <= 24 && fitting > 0) {
      return {.wide = wide,
              .stages = std::min(fitting, corners ? 1 : 4 / rule.radius),
              .mirrored = rule.cell_bytes == 8};
    }
  }
  return {};
}

// columns.cuh
struct ColumnShape {
  int lanes;  // the threads across a column
  int wide;   // a thread's patch, in cells
  int tall;
  int stages;  // 0 if the rule is too heavy for columns
  int ring;    // the planes of input in shared memory
  int most_warps = 8;
  // It serves rules that read cells off the axis in other planes, at the price of a barrier in every stage.
  bool corners = false;
  // The first stage reads its oldest plane from the ring again, which frees registers for another stage.
  bool rereads = false;
  // Where in a turn the block meets, and where it fetches. Any stage gives the same result.
  int barrier_stage = 0;
  int fetch_stage = 1;
  bool sheets = false;  // the threads share whole planes (sheets.cuh), and not only seams

  constexpr int seam_slots() const { return corners ? 3 : 2; }  // of a stage

  constexpr std::size_t shared_bytes(RuleSize rule, int warps) const {
    const std::size_t cells = std::size_t{32} * warps * wide * tall;
    const int slots = stages * seam_slots();
    return (sheets ? slots * (cells + cells / 32) * rule.cell_bytes
                   : seam_bytes(rule, lanes, wide, tall, warps, slots)) +
           ring * cells * (rule.cell_bytes + rule.source_bytes);
  }
};

constexpr ColumnShape column_shape(RuleSize rule, bool corners) {
  if (rule.rank == 2 || !(corners ? rule.corners && rule.radius == 1 : rule.star)) return {};
  const int wide = (rule.radius + rule.grain() - 1) / rule.grain() * rule.grain();
  const int rows =
      ((corners ? 96 : 144) - rule.working_words()) / (wide * rule.stage_words());  // of all stages
  const int tall = std::max({std::min({16 / (wide * rule.cell_words()), rows / 2, 4}), rule.radius, 2});
  ColumnShape shape{
      .lanes = wide < 4 ? 32 : 16, .wide = wide, .tall = tall, .stages = rows / tall, .ring = 4};
  shape.corners = corners;
  shape.sheets = corners && rule.cell_bytes == 8 && rule.source_bytes == 0;
  if (shape.stages < 2) {
    // With cells of eight bytes, one stage still beats sweeps, whose neighbours all come through the caches.
    // With more planes on their way, L2 would lose a halo before the next block came for it.
    if (corners || rule.cell_bytes != 8 || rule.source_bytes > 16) return {};
    return {.lanes = shape.lanes, .wide = wide, .tall = 2, .stages = 1, .ring = 3, .fetch_stage = 0};
  }
  if (!corners && rule.radius == 2 && rule.words() == 1) {
    shape.tall = shape.stages = 3;
    return shape;
  }
  if (corners || !rule.light() || shape.stages < 3) return shape;

  // The lightest rules are bound by the instructions that they issue, so the order of those matters.
  if (rule.cell_bytes == 8 && rule.source_bytes == 0) {
    shape.barrier_stage = 2;
    return shape;
  }
  shape.fetch_stage = 2;
  if (rule.words() == 1) {
    shape.stages = 5;
    shape.ring = 6;
    shape.rereads = true;
  } else if (rule.words() == 2) {
    shape.tall = 3;
    shape.stages = 4;
  }
  return shape;
}

struct Shapes {
  SweepShape sweep;
  BoxShape box;
  BrickShape brick;
  TileShape small_tile, large_tile;
  StripShape strip, corner_strip;
  ColumnShape column, corner_column;
};

constexpr Shapes shapes_for(RuleSize rule) {
  return {.sweep = sweep_shape(rule),
          .box = box_shape(rule),
          .brick = brick_shape(rule),
          .small_tile = tile_shape(rule, 16, 6),
          .large_tile = tile_shape(rule, 32, 14),
          .strip = strip_shape(rule, false),
          .corner_strip = strip_shape(rule, true),
          .column = column_shape(rule, false),
          .corner_column = column_shape(rule, true)};
}

}  // namespace breakeven::gpu::tuned_heat
