// The tuned scan's kernel: one launch, in which each element is read once and written once.
//
// A block copies a tile into shared memory (tile_copy.cuh), and each thread scans its run (run.cuh). The
// block then learns the sum of all earlier tiles (look_back.cuh), adds that, and copies the tile out. It
// touches no other tile's elements, so the output may be the input.
//
// A tile cannot be stored until every earlier one has arrived. If all blocks loaded at once, their tiles
// would arrive in any order, and the blocks would wait, store and load in step while the memory idled. So a
// window slides over the input: when tile t arrives, tile t + window is fetched into L2, and only then may
// its block load it. The reads stay roughly in order, and they go on while blocks wait.
#pragma once

#include <breakeven/scan.hpp>

#include "kernels/scan/tuned/look_back.cuh"
#include "kernels/scan/tuned/run.cuh"
#include "kernels/scan/tuned/tile_copy.cuh"

namespace breakeven::gpu::tuned_scan {

template <class T, class Operator, class Total>
struct Job {
  const T* in;
  T* out;
  std::uint64_t n;
  Form form;
  Operator combine;
  T initial;
  ScanCarry<Total> carry;
  Board<T, Total> board;
  bool bulk;        // tiles move by bulk copy, if the GPU has it
  unsigned window;  // in tiles, or 0 for none; only bulk copies use it
};

// A __shared__ variable may not have a constructor that does anything, and the user's type might.
template <class T>
union Unconstructed {
  T value;
  __device__ Unconstructed() {}
};

// Returns the initial value plus all runs before this thread's, in this tile and in earlier ones. The whole
// block calls this. An operator need not have an identity, so a part that is empty is skipped.
template <class T, class Operator, class Total>
__device__ Total sum_before_run(const Job<T, Operator, Total>& job, Ticket ticket, const T& run_sum) {
  __shared__ Unconstructed<T> warp_sums[kTileWarps];
  __shared__ Unconstructed<T> earlier_warps[kTileWarps];
  __shared__ Unconstructed<T> earlier_in_group;
  __shared__ Unconstructed<Total> group_start;
  const int lane = lane_in_warp();
  const int warp = warp_in_block();

  const T through_lane = warp_inclusive_scan(run_sum, job.combine);
  const T earlier_lanes = from_lane(through_lane, lane - 1);
  if (lane == kWarp - 1) warp_sums[warp].value = through_lane;
  __syncthreads();

  // Two warps share the look-back, so that its two waits overlap. A lone tile leaves the board alone.
  const bool alone = gridDim.x == 1;
  if (warp == 0) {
    T sum = warp_sums[0].value;
#pragma unroll
    for (int next = 1; next < kTileWarps; ++next) {
      if (lane == 0) earlier_warps[next].value = sum;
      sum = job.combine(sum, warp_sums[next].value);
    }
    if (!alone) sum = job.board.sum_within_group(ticket, sum, job.combine);
    if (lane == 0) earlier_in_group.value = sum;
  } else if (warp == 1) {
    const Total first_start = job.carry.before ? *job.carry.before : static_cast<Total>(job.initial);
    const Total start = alone ? first_start : job.board.start_of_group(ticket, first_start, job.combine);
    if (lane == 0) group_start.value = start;
  }
  __syncthreads();

  Total before = group_start.value;
  if (ticket.place() > 0) before = job.combine(before, static_cast<Total>(earlier_in_group.value));
  if (warp > 0) before = job.combine(before, static_cast<Total>(earlier_warps[warp].value));
  if (lane > 0) before = job.combine(before, static_cast<Total>(earlier_lanes));
  return before;
}

// The launch gives it shared memory for a tile and one line more. It is held to the registers that let three
// blocks share an SM, or two if an element is large.
template <class T, class Operator, class Total, int RunLength>
__global__ void __launch_bounds__(kTileThreads, sizeof(T) <= 16 ? 3 : 2)
    scan_single_pass(const __grid_constant__ Job<T, Operator, Total> job) {
  constexpr unsigned kTile = kTileThreads * RunLength;
  extern __shared__ __align__(kCacheLineBytes) std::byte tile_buffer[];
  __shared__ Ticket ticket;
  const auto input = [&](unsigned tile) {
    return TileCopy<const T, kTile>(job.in, job.n, tile, tile_buffer);
  };
  const bool bulk = kHasBulkCopy && job.bulk;
  const bool windowed = bulk && job.window != 0;

  if (threadIdx.x == 0) {
    // The first blocks set the memory to work while their tickets are on the way.
    if (windowed && blockIdx.x < job.window / 4) input(blockIdx.x).prefetch();
    ticket = gridDim.x == 1 ? Ticket{} : job.board.draw_ticket();
    if (windowed && ticket.tile >= job.window) {
      job.board.wait_for_tile(ticket.tile - job.window, ticket.epoch);
    }
  }
  __syncthreads();

  // Lines that are done with leave L2 first, so that those in the window stay.
  const auto in = input(ticket.tile);
  in.load(bulk, windowed ? Eviction::kFirst : Eviction::kNormal);
  if (windowed && threadIdx.x == 0) input(ticket.tile + job.window).prefetch();

  const int offset = threadIdx.x * RunLength;
  const int remaining = in.size() - offset;  // in the tile, from this thread's run on
  const Run<T, RunLength> run(in.in_shared_memory() + offset, remaining, job.initial, job.combine);
  const Total before = sum_before_run(job, ticket, run.sum());

  // Every run is in registers by now, so the buffer can be used again, at the output's place in a line.
  const TileCopy<T, kTile> out(job.out, job.n, ticket.tile, tile_buffer);
  run.write(out.in_shared_memory() + offset, job.form, static_cast<T>(before), job.combine);
  if (job.carry.after && ticket.tile == gridDim.x - 1) {
    const bool ends_array = remaining > 0 && remaining <= RunLength;
    if (ends_array) *job.carry.after = job.combine(before, static_cast<Total>(run.sum()));
    if (job.n == 0 && threadIdx.x == 0) *job.carry.after = before;
  }
  out.store(bulk, Eviction::kFirst);
}

}  // namespace breakeven::gpu::tuned_scan
