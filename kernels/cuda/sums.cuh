// Sums across a warp or a block. The order of adding is fixed, so floats give the same bits every time.
// Every thread of the warp or block must make the call.
#pragma once

#include "kernels/cuda/launch.cuh"

namespace breakeven::gpu {

__device__ inline int lane_in_warp() { return static_cast<int>(threadIdx.x % kWarp); }
__device__ inline int warp_in_block() { return static_cast<int>(threadIdx.x / kWarp); }

// Every lane gets the sum.
template <class T>
__device__ T warp_sum(T value) {
  for (int distance = kWarp / 2; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(kAllLanes, value, distance);
  }
  return value;
}

// Only the first warp gets the sum. A kernel may call it once.
template <class T>
__device__ T block_sum(T value) {
  __shared__ T warp_sums[kWarp];
  value = warp_sum(value);
  if (lane_in_warp() == 0) warp_sums[warp_in_block()] = value;
  __syncthreads();
  if (warp_in_block() != 0) return T{0};
  return warp_sum(threadIdx.x < blockDim.x / kWarp ? warp_sums[threadIdx.x] : T{0});
}

}  // namespace breakeven::gpu
