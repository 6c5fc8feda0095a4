// The GPU's own timer, which all its multiprocessors share.
#pragma once

#include <cuda/std/chrono>

#include <cstdint>

namespace breakeven::gpu {

__device__ inline std::int64_t now_ns() {
  namespace chrono = cuda::std::chrono;
  return chrono::duration_cast<chrono::nanoseconds>(chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace breakeven::gpu
