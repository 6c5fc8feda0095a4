#include "cpu_ref/heat_tiling.hpp"

#include <unistd.h>

#include <algorithm>
#include <limits>

#include "cpu_ref/memory.hpp"
#include "cpu_ref/threads.hpp"

namespace breakeven::cpu {
namespace {

// A thread's ring takes half of its second-level cache, which leaves room for the grid as it passes.
std::size_t ring_bytes() {
#ifdef _SC_LEVEL2_CACHE_SIZE
  static const long reported = sysconf(_SC_LEVEL2_CACHE_SIZE);
  if (reported >= 2 << 20) return 1 << 20;
#endif
  return 512 << 10;
}

// Longer rows are cut: a 2-D tile's three should fit in the first-level cache, and a 3-D tile needs many.
constexpr std::size_t kFlatRowBytes = 8 << 10;
constexpr std::size_t kRowBytes = 2 << 10;

// Costs, in units of the time to update one byte of cells in the cache.
constexpr double kMemoryCost = 6;  // to read a byte from memory and write one back
constexpr double kBarrierCost = 32 << 10;

}  // namespace

Tiling best_tiling(const Grid& grid, std::size_t cell_bytes, std::uint64_t steps, int threads) {
  const std::size_t row_bytes = grid.columns * cell_bytes;
  const std::size_t both_grids = 2 * grid.slices * grid.rows * row_bytes;
  const double memory_cost = both_grids <= ring_bytes() * threads ? 0
                             : both_grids <= cache_bytes()        ? kMemoryCost / 2
                                                                  : kMemoryCost;
  const std::size_t column_parts = divide_up(row_bytes, grid.flat ? kFlatRowBytes : kRowBytes);

  Tiling best;
  double least = std::numeric_limits<double>::infinity();
  for (const std::size_t depth : {1, 2, 3, 4, 5, 6, 8, 12, 16, 24, 32}) {
    if (depth > steps) break;
    const std::size_t bytes =
        divide_up(row_bytes, column_parts) + (column_parts > 1 ? 2 * depth * cell_bytes : 0);
    const std::size_t ring_rows = ring_bytes() / (2 * depth * bytes);
    if (ring_rows < std::min(grid.rows, 3 * depth)) break;
    const std::size_t bands = ring_rows >= grid.rows ? 1 : divide_up(grid.rows, ring_rows - 2 * depth);
    for (std::size_t slice_parts = 1; slice_parts <= std::min<std::size_t>(threads, grid.slices);
         ++slice_parts) {
      // More parts cost nothing, as long as the busiest thread gets no more tiles.
      const std::size_t others = slice_parts * column_parts;
      const std::size_t row_parts =
          std::min(divide_up(bands * others, threads) * threads / others, grid.rows);
      // A halo shrinks with each step, so the average step works on half of it.
      const auto tile_bytes = [&](std::size_t halos) {
        const auto side = [&](std::size_t n, std::size_t parts) {
          return std::min(n, divide_up(n, parts) + halos);
        };
        return static_cast<double>(side(grid.slices, slice_parts) * side(grid.rows, row_parts) * bytes);
      };
      const Tiling tiling{depth, slice_parts, row_parts, column_parts};
      const double tile_cost = depth * tile_bytes(depth - 1) + memory_cost * tile_bytes(depth);
      const double step_cost =
          (divide_up(tiling.tiles(), threads) * tile_cost + (threads > 1 ? kBarrierCost : 0)) / depth;
      if (step_cost < least) {
        least = step_cost;
        best = tiling;
      }
    }
  }
  return best;
}

}  // namespace breakeven::cpu
