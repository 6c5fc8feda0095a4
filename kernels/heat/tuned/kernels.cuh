// The kernels that are compiled for a rule.
//
// A cell depends on cells at most k radii away k steps earlier. So a block that holds a halo of k radii
// around its own cells can take k steps alone, on the chip. The kernels differ in what a block holds:
//
//   kernel       for                             a block holds
//   strips.cuh   large 2-D grids                 a few rows of a strip for each step, in registers
//   columns.cuh  large 3-D grids                 a few planes of a column for each step, in registers
//   tiles.cuh    smaller 2-D grids               a whole tile, in registers
//   bricks.cuh   smaller 3-D grids               a whole brick, in shared memory
//   boxes.cuh    tiny grids, and thin ones       a whole box, in shared memory
//   sweeps.cuh   few steps, the heaviest rules   nothing from step to step
#pragma once

#include "kernels/cuda/attributes.cuh"
#include "kernels/heat/tuned/boxes.cuh"
#include "kernels/heat/tuned/bricks.cuh"
#include "kernels/heat/tuned/columns.cuh"
#include "kernels/heat/tuned/plan.hpp"
#include "kernels/heat/tuned/strips.cuh"
#include "kernels/heat/tuned/sweeps.cuh"
#include "kernels/heat/tuned/tiles.cuh"

namespace breakeven::gpu::tuned_heat {

template <class Scheme, class Watching>
using Function = void (*)(Job<Scheme>, Scheme, Watching);

// Null if the kernel has no shape for this rule.
template <class Scheme, class Watching, bool kAligned>
Function<Scheme, Watching> function_of(Kernel kernel) {
  constexpr Shapes kShapes = Scheme::kShapes;
  if (kernel == Kernel::kSweeps) return step_sweeps<Scheme, Watching, kAligned, kShapes.sweep.stack>;
  if (kernel == Kernel::kThinSweeps) return step_sweeps<Scheme, Watching, kAligned, 1>;
  if constexpr (!kAligned && kShapes.sweep.tall_stack > 0) {
    if (kernel == Kernel::kTallSweeps) return step_sweeps<Scheme, Watching, false, kShapes.sweep.tall_stack>;
  }
  if (kernel == Kernel::kBoxes) return step_boxes<Scheme, Watching>;
  if constexpr (Scheme::kRank == 3) {
    if (kernel == Kernel::kBricks) return step_bricks<Scheme, Watching>;
  }
  if constexpr (kShapes.large_tile.tall > 0) {
    if (kernel == Kernel::kSmallTiles) return step_tiles<Scheme, Watching, false>;
    if (kernel == Kernel::kLargeTiles) return step_tiles<Scheme, Watching, true>;
  }
  if constexpr (kShapes.strip.stages > 0) {
    if (kernel == Kernel::kStrips) return step_strips<Scheme, Watching, false>;
  }
  if constexpr (kShapes.corner_strip.stages > 0) {
    if (kernel == Kernel::kCornerStrips) return step_strips<Scheme, Watching, true>;
  }
  if constexpr (kShapes.column.stages > 0) {
    if (kernel == Kernel::kColumns) return step_columns<Scheme, Watching, false, kAligned>;
  }
  if constexpr (kShapes.corner_column.stages > 0) {
    if (kernel == Kernel::kCornerColumns) return step_columns<Scheme, Watching, true, kAligned>;
  }
  return nullptr;
}

template <class Scheme, class Watching>
Function<Scheme, Watching> function_of(Kernel kernel, bool aligned) {
  return aligned ? function_of<Scheme, Watching, true>(kernel) : function_of<Scheme, Watching, false>(kernel);
}

// Loads each kernel, which a first launch would otherwise have to wait for, and lets it use all shared
// memory.
template <class Scheme, class Watching>
Builds prepare_kernels(bool aligned) {
  Builds builds{};
  for (int kernel = 0; kernel < kKernels; ++kernel) {
    const auto function = function_of<Scheme, Watching>(static_cast<Kernel>(kernel), aligned);
    if (function == nullptr) continue;
    cudaFuncAttributes compiled{};
    check(cudaFuncGetAttributes(&compiled, function), "preparing the stencil's kernels");
    // reads_corners() has the only static shared memory.
    builds[kernel] = {.fit = compiled.sharedSizeBytes == 0,
                      .spilled_bytes = static_cast<int>(compiled.localSizeBytes)};
    if (builds[kernel].fit) allow_shared_bytes(function, current_device().shared_bytes_per_block);
  }
  return builds;
}

}  // namespace breakeven::gpu::tuned_heat
