// A warp's window: the 32 runs of the block's tile that it takes through each round.
#pragma once

#include <cstdint>

#include "kernels/stencil/tuned/job.cuh"
#include "kernels/stencil/tuned/link.cuh"
#include "kernels/stencil/tuned/steps.cuh"

namespace breakeven::gpu::tuned_stencil {

// A round reads one copy of the tile and writes the other, so a warp that is ahead of its neighbour overwrites
// nothing that the neighbour still needs. Where there is only one copy, the whole block waits in between.
//
// A window may hang over an end of the array, or lie outside it. The cells out there mean nothing. The array
// must be longer than a window, so that no window holds both ends. The distance from the window's start to the
// array's end must be a whole number of runs, and so must a round's steps and the ring's length.
template <class T, int kRun>
class Window {
 public:
  // `cells` is the window's place in the tile's first copy, and `start` is the array's index of that cell.
  __device__ Window(const Job<T>& job, T* cells, std::int64_t start, Link left, Link right)
      : job_(job),
        lane_(threadIdx.x % kWarp),
        from_(cells + lane_ * kRun),
        to_(from_ + job.other_copy),
        first_(narrowed(-start)),
        last_(narrowed(job.n - 1 - start)),
        left_(left),
        right_(right) {}

  // Takes the job's steps. In a ring, a window that leaves the array on the left comes back on the right.
  template <class Rule>
  __device__ __forceinline__ void advance(const Rule& rule) {
    for (int steps = job_.steps; steps > 0;) {
      const int taken = take_some(steps, rule);
      const int moved = first_ + taken < kCells ? taken : taken - job_.ring_cells;
      first_ += moved;
      last_ += moved;
      steps -= taken;
    }
  }

 private:
  static constexpr int kCells = kWarp * kRun;
  static constexpr bool kDrifts = kRun <= kLongestDriftingRun;

  // Takes one round or more, but none after an end has entered or left the window. Returns their steps.
  template <class Rule>
  __device__ __forceinline__ int take_some(int steps, const Rule& rule) {
    if constexpr (kDrifts) {
      if (steps >= job_.round_steps) {
        // The array's last cell passes through the window from left to right, and later its first cell does.
        const auto until = [&](int distance) { return min(distance, steps - job_.round_steps + 1); };
        if (first_ < 0 && last_ >= kCells) return drifting_rounds<false>(until(-first_), rule);
        return drifting_rounds<true>(until(kCells - (first_ < 0 ? last_ : first_)), rule);
      }
    }
    return round_in_place(min(steps, job_.round_steps), rule);
  }

  // Takes rounds until they add up to `steps` or more. Every cycle between two short rounds holds up the whole
  // ring, so this loop has nothing to decide: cells that are not wanted are stored too, but in the bin.
  template <bool kHasEnd, class Rule>
  __device__ __forceinline__ int drifting_rounds(int steps, const Rule& rule) {
    const int skipped = kHasEnd ? cells_to_skip() : 0;
    int places[kRun];
#pragma unroll
    for (int i = 0; i < kRun; ++i) {
      // A warp uses the part of the bin that matches its halo, so no two threads store to the same place.
      const int past_end = lane_ * kRun + skipped + i < kCells ? 0 : kCells;
      const int place = wanted(skipped + i) ? skipped : skipped + job_.bin - past_end;
      // The compiler cannot see through a shuffle, so it keeps the result and does not work it out every round.
      places[i] = kHasEnd || i == 0 ? __shfl_sync(kAllLanes, place, lane_) : places[0];
    }

    const int laps = job_.round_steps / kRun;
    EndLanes ends = end_lanes();
    int remaining = steps;
#pragma unroll 1
    do {
      begin_round(skipped);
      step_drifting<kHasEnd>(run_, laps, ends, rule);
#pragma unroll
      for (int i = 0; i < kRun; ++i) to_[places[i] + i] = run_[i];
      swap_copies();
      ends.first += laps;
      ends.last += laps;
      remaining -= laps * kRun;
    } while (remaining > 0);
    return steps - remaining;
  }

  // These steps leave the cells in their registers, so it is the store that moves them along the window.
  template <class Rule>
  __device__ __forceinline__ int round_in_place(int steps, const Rule& rule) {
    const int skipped = cells_to_skip();
    begin_round(skipped);
    step_in_place(run_, steps, end_lanes(), rule);

    const int moved = skipped + steps;
    T* const to = to_ + moved;
    if (!kDrifts && moved % kRun == 0) {  // the usual case, in which one test serves a whole run
      if (wanted(moved)) {
#pragma unroll
        for (int i = 0; i < kRun; ++i) to[i] = run_[i];
      }
    } else {
#pragma unroll
      for (int i = 0; i < kRun; ++i) {
        if (wanted(moved + i)) to[i] = run_[i];
      }
    }
    swap_copies();
    return steps;
  }

  // Hands the last round's halos on, and loads the runs from `skipped` cells into the window.
  __device__ __forceinline__ void begin_round(int skipped) {
    right_.meet();
    left_.meet();
#pragma unroll
    for (int i = 0; i < kRun; ++i) run_[i] = from_[skipped + i];
    if (!kDrifts && from_ == to_) __syncthreads();
  }

  __device__ void swap_copies() {
    T* const written = to_;
    to_ = from_;
    from_ = written;
  }

  // Whether the cell so far past the start of this lane's run is one that the warp stores: it must lie in the
  // window, and not in the halo.
  __device__ bool wanted(int offset) const {
    const int halo = 2 * job_.round_steps;
    return static_cast<unsigned>(lane_ * kRun - halo + offset) < static_cast<unsigned>(kCells - halo);
  }

  // The array's first cell has to start a run. Skipping a few of the meaningless cells before it does that.
  __device__ int cells_to_skip() const { return max(first_, 0) % kRun; }

  // The first cell counts as infinitely far away until it enters the window.
  __device__ EndLanes end_lanes() const {
    return {.first = first_ < 0 ? -kFar : first_ / kRun - lane_, .last = (last_ + 1) / kRun - 1 - lane_};
  }

  // No window moves this far in a launch, so distances fit in 32 bits.
  static constexpr int kFar = 1 << 30;
  __device__ static int narrowed(std::int64_t distance) {
    return static_cast<int>(max(std::int64_t{-kFar}, min(distance, std::int64_t{kFar})));
  }

  const Job<T>& job_;
  T run_[kRun];
  int lane_;
  T* from_;    // this lane's run in the copy of the tile that the next round reads
  T* to_;      // and in the copy that it writes
  int first_;  // the window's index of the array's first cell
  int last_;   // and of its last
  Link left_;
  Link right_;
};

}  // namespace breakeven::gpu::tuned_stencil
