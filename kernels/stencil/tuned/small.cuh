// Kernels for arrays that are too short to be worth a second block.
#pragma once

#include "kernels/stencil/tuned/tile.cuh"
#include "kernels/stencil/tuned/window.cuh"

namespace breakeven::gpu::tuned_stencil {

// For up to 32 cells. A lane holds one, and the lanes at the ends are their own neighbours.
template <class T, class Rule>
__global__ void step_one_warp(const Job<T> job, const Rule rule) {
  const int lane = threadIdx.x;
  const int last = static_cast<int>(job.n) - 1;
  T cell = job.in[min(lane, last)];
  for (int step = 0; step < job.steps; ++step) {
    const T right = from_right(cell);
    cell = rule(from_left(cell), cell, lane == last ? cell : right);
  }
  if (lane <= last) job.out[lane] = cell;
}

// For an array that fits in one tile, with `round_steps` cells to spare for its end to drift into.
//
// The windows stand still, and overlap by `round_steps` cells on each side. The array's ends have to be the
// ends of runs. So the last warp counts its runs from the right, and the others count theirs from the left
// and stop at the seam between the two.
template <class T, class Rule>
__global__ void __launch_bounds__(kSchedulers* kWarp, 1) step_one_block(const Job<T> job, const Rule rule) {
  constexpr int kRun = kOneBlockRun;
  extern __shared__ __align__(8) std::uint32_t shared[];
  T* const cells = reinterpret_cast<T*>(shared);
  load_tile(cells, job.tile_cells, 0, job.in, job.n, 0);

  const int n = static_cast<int>(job.n);
  const int overlap = job.round_steps;
  const int stride = kWarp * kRun - 2 * overlap;
  const int last_runs = min(stride, n - overlap) / kRun;
  const int seam = n - last_runs * kRun;

  const int warp = threadIdx.x / kWarp;
  const int lane = threadIdx.x % kWarp;
  const bool last_warp = warp == job.warps - 1;
  const int window = last_warp ? seam - overlap : warp * stride;
  const int run_start = window + lane * kRun;
  const int keep_from = warp == 0 ? 0 : window + overlap;
  const int keep_to = last_warp ? n : min(window + overlap + stride, seam);
  const int last_lane = last_warp ? overlap / kRun + last_runs - 1 : kWarp - 1;
  const EndLanes ends{.first = -lane, .last = last_lane - lane};

  T run[kRun];
  const auto round = [&](int drift, auto take_steps) {
    load_run(run, cells + run_start);
    __syncthreads();
    take_steps();
    const int start = run_start - drift;
    const int kept = start >= keep_from ? keep_to - start : 0;
#pragma unroll
    for (int i = 0; i < kRun; ++i) {
      if (i < kept) cells[start + i] = run[i];
    }
    __syncthreads();
  };
  int steps = job.steps;
#pragma unroll 1
  for (; steps >= overlap; steps -= overlap)
    round(overlap, [&] { step_drifting<Ends::kBoth>(run, overlap / kRun, ends, rule); });
  if (steps > 0) round(0, [&] { step_in_place(run, steps, ends, rule); });
  store_tile(cells, job.tile_cells, job.out, job.n, 0);
}

}  // namespace breakeven::gpu::tuned_stencil
