// The two ways in which a warp takes steps in registers. Each lane holds a run of consecutive cells, and
// shuffles bring it the neighbouring cells from other lanes.
#pragma once

#include "kernels/stencil/tuned/plan.hpp"
#include "kernels/stencil/tuned/shuffle.cuh"

namespace breakeven::gpu::tuned_stencil {

// The lanes that hold the ends of the array, counted from this lane. The array's first cell must be the first
// of a run, and its last cell the last of a run, so that the compiler knows which registers they are in.
struct EndLanes {
  int first = 0;
  int last = 0;
};

// The ends of the array that a warp may hold.
enum class Ends { kNeither, kFirst, kLast, kBoth };

// The plain way, in which every cell keeps its register. A step cannot finish until its shuffles are back,
// and only a long run has enough arithmetic to fill that time.
template <class T, int kRun, class Rule>
__device__ __forceinline__ void step_in_place(T (&run)[kRun], int steps, EndLanes ends, const Rule& rule) {
  const auto step = [&](bool rightwards) {
    T old[kRun + 2];
#pragma unroll
    for (int i = 0; i < kRun; ++i) old[i + 1] = run[i];
    old[0] = from_left(run[kRun - 1]);
    old[kRun + 1] = from_right(run[0]);
    if (ends.first == 0) old[0] = run[0];
    if (ends.last == 0) old[kRun + 1] = run[kRun - 1];
#pragma unroll
    for (int k = 0; k < kRun; ++k) {
      const int i = rightwards ? k : kRun - 1 - k;
      run[i] = rule(old[i], old[i + 1], old[i + 2]);
    }
  };
  if constexpr (kRun > kLongestShortRun) {
    // A new cell can take the register just vacated behind it. Sweeping to and fro brings them all back.
#pragma unroll 1
    for (; steps >= 2; steps -= 2) {
      step(true);
      step(false);
    }
    if (steps == 1) step(true);
  } else {
    // Short runs come here only for a last round that is not whole.
#pragma unroll 1
    for (; steps > 0; --steps) step(true);
  }
}

// The way for short runs. Each new cell takes the register of its right neighbour, so the cells drift to the
// right by one register a step, and by one lane in a lap of kRun steps:
//
//   before   a  b | c   d   e   f   g      a and b come from the lane to the left
//   after         | b'  c'  d'  e'  f'     b' is rule(a, b, c)
//
// What the shuffles bring takes several steps to reach the cells that are passed on, so nothing waits for it.
// The ends drift too, and a lap is unrolled so that their registers stay known. `laps` is at least 1.
template <Ends kEnds, class T, int kRun, class Rule>
__device__ __forceinline__ void step_drifting(T (&run)[kRun], int laps, EndLanes ends, const Rule& rule) {
  constexpr bool kFirst = kEnds == Ends::kFirst || kEnds == Ends::kBoth;
  constexpr bool kLast = kEnds == Ends::kLast || kEnds == Ends::kBoth;
  T borrowed[2];
  const auto borrow = [&] {
    borrowed[0] = from_left(run[kRun - 2]);
    borrowed[1] = from_left(run[kRun - 1]);
  };
  borrow();
#pragma unroll 1
  do {
#pragma unroll
    for (int step = 0; step < kRun; ++step) {
#pragma unroll
      for (int i = kRun - 1; i >= 0; --i) {
        const T left = i >= 2 ? run[i - 2] : borrowed[i];
        const T centre = i >= 1 ? run[i - 1] : borrowed[1];
        const bool is_first = kFirst && i == (step + 1) % kRun && ends.first + (step + 1) / kRun == 0;
        const bool is_last = kLast && i == step && ends.last + 1 == 0;
        run[i] = rule(is_first ? centre : left, centre, is_last ? centre : run[i]);
      }
      borrow();
    }
    ++ends.first;
    ++ends.last;
  } while (--laps > 0);
}

}  // namespace breakeven::gpu::tuned_stencil
