// The tuned stencil: cells stay in registers for many steps, and no barrier ever spans the grid or a block.
//
// After k steps, a cell depends only on the cells that were at most k places away. So a warp can load a window
// of cells, take a round of k steps alone, and be wrong in only k cells at each end. The cells that are still
// right become the end of a new window, which lies k cells further left:
//
//   window before the round        |xxx|.................|xxx|      x: wrong after k steps
//   window after the round     |  halo |.................|
//
// The 2k cells that the new window lacks are its halo, and the warp to the left has just computed them.
//
// Moving the windows makes halos travel one way only. If two blocks needed cells from each other, both would
// wait for the cache after every round. Here a late halo holds up the block's first warp, a round later its
// second, and so on. The delay reaches the next block only after as many rounds as a block has warps.
//
//   cells of   are called   and reach the next one through
//   a lane     a run        shuffles, in every step                steps.cuh
//   a warp     a window     shared memory, after every round       window.cuh, link.cuh
//   a block    a tile       global memory, after every round       mail.cuh
//
// If the array fits on the chip, the blocks form a ring. A window that leaves the array on the left comes back
// on the right, so one cooperative launch takes any number of steps. Otherwise the blocks are independent:
// a tile starts with a halo of twice the launch's steps, which nobody refreshes, and no mail is sent.
#pragma once

#include <cstdint>

#include "kernels/stencil/tuned/job.cuh"
#include "kernels/stencil/tuned/tile.cuh"
#include "kernels/stencil/tuned/window.cuh"

namespace breakeven::gpu::tuned_stencil {

template <class T, int kRun, class Rule>
__global__ void __launch_bounds__((kMostWarps + kCouriers) * kWarp, 1) step_tiles(const Job<T> job, const Rule rule) {
  extern __shared__ __align__(8) std::uint32_t shared[];
  T* const cells = reinterpret_cast<T*>(shared);
  T* const other_cells = cells + job.other_copy;
  const std::int64_t offset = std::int64_t{blockIdx.x} * (job.tile_cells - job.tile_halo);
  load_tile(cells, job.tile_cells + kRun, job.in, job.n, job.start + offset);
  if (other_cells != cells) {
    // Rounds never write the first halo of a tiled plan, nor the run to spare, and both are read.
    const T any_cell = job.in[0];
    #pragma unroll 1
    for (int i = threadIdx.x; i < 2 * job.round_steps; i += blockDim.x) other_cells[i] = any_cell;
    if (threadIdx.x < kRun) other_cells[job.tile_cells + threadIdx.x] = any_cell;
  }
  __syncthreads();

  // The shuffle tells the compiler that the branches below never split a warp.
  const int warp = __shfl_sync(kAllLanes, threadIdx.x / kWarp, 0);
  const bool ring = job.ring_cells > 0;
  const auto link = [&](int index) { return Link(index, job.warps, ring); };
  const int halo_cells = 2 * job.round_steps;
  const auto halo_at = [&](int cell) {
    return Halo{reinterpret_cast<Word*>(cells + cell), reinterpret_cast<Word*>(other_cells + cell),
                halo_cells * static_cast<int>(sizeof(T) / sizeof(Word))};
  };
  if (warp < job.warps) {
    const int group = warp * kGroups / job.warps;
    const int in_tile = warp * (kWarp * kRun - halo_cells);
    Window<T, kRun> window(job, cells + in_tile, job.start + offset + in_tile, link(group), link(group + 1));
    window.advance(rule);
  } else if (warp == job.warps) {
    receive_halos(halo_at(0), link(0), job.mailboxes[blockIdx.x], job.rounds);
  } else {
    Mailbox& next = job.mailboxes[blockIdx.x + 1 < gridDim.x ? blockIdx.x + 1 : 0];
    send_halos(halo_at(job.tile_cells - halo_cells), link(kGroups), next, job.rounds);
  }
  __syncthreads();

  // The ring closes somewhere, and the tile there holds the array's end and then its beginning.
  const T* const result = (job.rounds % 2 == 0 ? cells : other_cells) + job.tile_halo;
  std::int64_t start = job.finish + offset + job.tile_halo;
#pragma unroll 1
  for (int turns = ring ? 2 : 1; turns > 0; --turns, start -= job.ring_cells) {
    store_tile(result, job.tile_cells - job.tile_halo, job.out, job.n, start);
  }
}

}  // namespace breakeven::gpu::tuned_stencil
