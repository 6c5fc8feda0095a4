// The barriers at which a warp hands a halo to the next warp of its block.
#pragma once

#include "kernels/cuda/launch.cuh"
#include "kernels/stencil/tuned/plan.hpp"

namespace breakeven::gpu::tuned_stencil {

// __syncthreads would make every warp wait for the first, whose halo comes from another block and is late.
// So the block's warps are split into four groups, and a link is a barrier for two neighbours only:
//
//   link      0         1         2         3         4
//   receiver --> group --> group --> group --> group --> sender
//
// Before a round, a group meets first its right neighbour and then its left. So it has passed its halo on
// before it waits for its own. The receiver and the sender are the couriers of mail.cuh.
class Link {
 public:
  __device__ Link(int index, int warps, bool has_couriers) : barrier_(1 + index) {
    const int group = warps / kGroups;
    const bool outer = index == 0 || index == kGroups;
    threads_ = kWarp * (group + (outer ? int{has_couriers} : group));
  }

  // Like __syncthreads, this orders the memory accesses of the threads that meet.
  __device__ void meet() const { asm volatile("bar.sync %0, %1;" : : "r"(barrier_), "r"(threads_) : "memory"); }

 private:
  int barrier_;  // number 0 is left to __syncthreads
  int threads_;
};

}  // namespace breakeven::gpu::tuned_stencil
