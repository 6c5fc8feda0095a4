// The tuned stencil: cells stay in registers for many steps, and blocks never meet at a grid-wide barrier.
//
// After k steps, a cell depends only on the cells that were at most k places away. So a warp can load a
// window of cells, take a round of k steps alone, and be wrong in only k cells at each end. The cells that
// are still right become the end of its next window, which lies k cells further left:
//
//   this window        |xxx|. . . . . . . . .|xxx|      x: wrong after k steps
//   the next one   |  halo |. . . . . . . . .|
//
// The 2k cells that the next window lacks are its halo, and the warp to the left has just computed them. So
// halos travel one way only, which lets short_runs.cuh hide most of the time that they take.
//
//   the cells of   are called   and reach the next one through
//   a lane         a run        shuffles, in every step              steps.cuh
//   a warp         a window     shared memory, between rounds        short_runs.cuh, long_runs.cuh
//   a block        a tile       global memory, between rounds        mail.cuh
//
// If the array fits on the chip, the blocks form a ring. A window that leaves the array on the left comes
// back on the right, so one cooperative launch takes any number of steps. Otherwise the plan is "tiled": each
// tile starts with a halo of twice the launch's steps, which nobody refreshes, and no mail is sent. The
// shortest arrays have kernels of their own, in small.cuh.
#pragma once

#include <cstdint>

#include "kernels/stencil/tuned/long_runs.cuh"
#include "kernels/stencil/tuned/short_runs.cuh"
#include "kernels/stencil/tuned/tile.cuh"

namespace breakeven::gpu::tuned_stencil {

template <class T, int kRun, class Rule>
__global__ void __launch_bounds__(kMostWarps* kWarp, 1) step_tiles(const Job<T> job, const Rule rule) {
  extern __shared__ __align__(8) std::uint32_t shared[];
  T* const tile = reinterpret_cast<T*>(shared);
  const std::int64_t offset = std::int64_t{blockIdx.x} * (job.tile_cells - job.tile_halo);
  // A window that skips cells reads up to a run beyond its end.
  load_tile(tile, job.tile_cells + kRun, job.other_copy, job.in, job.n, job.start + offset);

  // The shuffle tells the compiler that a branch on `warp` never splits a warp.
  const int warp = __shfl_sync(kAllLanes, threadIdx.x / kWarp, 0);
  if constexpr (kRun <= kLongestShortRun) {
    advance_short_runs<kRun>(job, tile, job.start + offset, warp, rule);
  } else {
    advance_long_runs<kRun>(job, tile, job.start + offset, warp, rule);
  }

  // The ring closes somewhere, and the tile there holds the array's end and then its beginning.
  const T* const result = tile + job.rounds % 2 * job.other_copy + job.tile_halo;
  std::int64_t start = job.finish + offset + job.tile_halo;
#pragma unroll 1
  for (int turns = job.ring_cells > 0 ? 2 : 1; turns > 0; --turns, start -= job.ring_cells) {
    store_tile(result, job.tile_cells - job.tile_halo, job.out, job.n, start);
  }
}

}  // namespace breakeven::gpu::tuned_stencil
