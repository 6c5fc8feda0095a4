// Where the blocks of a run that converges meet after each pass, and pool their notes.
#pragma once

#include <cstdint>

#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/packet.cuh"
#include "kernels/stencil/tuned/course.hpp"
#include "kernels/stencil/tuned/plan.hpp"

namespace breakeven::gpu::tuned_stencil {

// One pass's page.
struct Page {
  unsigned long long moved_in_round[kMostPassRounds];
  alignas(kCacheLineBytes) std::uint32_t arrivals;  // in a line of its own, since blocks poll it
};

// While blocks fill one page, a slow one may still be reading the page before, and the third is wiped. So
// between launches, too, only the latest page holds anything but zeros.
struct Logbook {
  static constexpr int kPages = 3;
  Page pages[kPages];
  int next_page;
};

// A barrier for the whole grid, whose blocks must all be resident. Every store before it is visible after it.
// A whole warp polls. In grid.sync() a single thread does, and the compiler then takes every later shuffle
// for one that may find its warp split, and tests for that in the loop over steps.
__device__ __forceinline__ void meet_on(Page& page) {
  __syncthreads();
  if (__shfl_sync(kAllLanes, threadIdx.x, 0) == 0) {
    if (threadIdx.x == 0) asm volatile("red.release.gpu.add.u32 [%0], 1;" : : "l"(&page.arrivals) : "memory");
    std::uint32_t arrivals = 0;
    do {
      asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(arrivals) : "l"(&page.arrivals) : "memory");
    } while (__any_sync(kAllLanes, arrivals < gridDim.x));
  }
  __syncthreads();
}

// The whole grid calls this, and every thread gets the same answer for Course::keep. It wipes the block's
// notes.
__device__ __forceinline__ int first_quiet_step(const Pass& pass, int round_steps, StepMask* notes,
                                                Logbook& logbook, int page_number) {
  static_assert(kMostPassRounds <= kSchedulers * kWarp, "a block has a thread for each round");
  Page& page = logbook.pages[page_number];
  const bool has_round = threadIdx.x < kMostPassRounds;
  if (has_round && notes[threadIdx.x] != 0) {
    atomicOr(&page.moved_in_round[threadIdx.x], notes[threadIdx.x]);
    notes[threadIdx.x] = 0;
  }
  const int lane = threadIdx.x % kWarp;
  StepMask judged = pass.judged(lane * round_steps, round_steps);
  meet_on(page);

  if (has_round && blockIdx.x == 0) {
    Page& stale = logbook.pages[(page_number + 2) % Logbook::kPages];
    stale.moved_in_round[threadIdx.x] = 0;
    if (threadIdx.x == 0) stale.arrivals = 0;
  }
  for (int first = 0; first * round_steps < pass.steps; first += kWarp) {
    const int step = (first + lane) * round_steps;
    if (first > 0) judged = pass.judged(step, round_steps);
    const StepMask quiet = judged & ~page.moved_in_round[first + lane];
    if (const unsigned lanes = __ballot_sync(kAllLanes, quiet != 0); lanes != 0) {
      return __shfl_sync(kAllLanes, step + __ffsll(static_cast<long long>(quiet)) - 1, __ffs(lanes) - 1);
    }
  }
  return Course::kNone;
}

}  // namespace breakeven::gpu::tuned_stencil
