// How the tuned grid stencil divides its work. runner.cuh names the kernels. Nothing here needs a GPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/cuda/device.hpp"
#include "kernels/heat/tuned/axis.hpp"
#include "kernels/heat/tuned/shapes.hpp"

namespace breakeven::gpu::tuned_heat {

struct Problem {
  int rank = 2;
  std::int64_t planes = 1;
  std::int64_t rows = 1;
  std::int64_t columns = 1;
  std::uint64_t steps = 0;
  int cell_bytes = 0;
  int grids = 1;  // 2 with a source
  bool periodic = false;

  std::int64_t cells() const { return planes * rows * columns; }
};

enum class Kernel { kBoxes, kSmallTiles, kLargeTiles, kStrips, kColumns };

struct Plan {
  Kernel kernel = Kernel::kBoxes;
  Axis x, y, z;
  int threads = 0;
  std::size_t shared_bytes = 0;
  int pass_steps = 0;     // the most in one pass
  int launch_passes = 1;  // the most in one launch; with more than one, all blocks are on the chip at once
  double cycles = 0;      // a rough model of the time for all the steps, good for choosing between plans

  std::int64_t blocks() const { return x.pieces * y.pieces * z.pieces; }
};

// The plans worth considering. There is at least one, and each gives the right answer on this device.
std::vector<Plan> candidate_plans(const Device& device, const Problem& problem);

// The candidate with the fewest cycles.
Plan best_plan(const Device& device, const Problem& problem);

// Each kernel's candidates, of which there may be none.
std::vector<Plan> box_plans(const Device& device, const Problem& problem);
std::vector<Plan> tile_plans(const Device& device, const Problem& problem, Kernel kernel, TileShape shape);
std::vector<Plan> strip_plans(const Device& device, const Problem& problem, StripShape shape);
std::vector<Plan> column_plans(const Device& device, const Problem& problem, ColumnShape shape);

}  // namespace breakeven::gpu::tuned_heat
