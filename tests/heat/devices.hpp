// GPUs to plan for.
#pragma once

#include "kernels/cuda/device.hpp"

namespace breakeven::test {

inline gpu::Device hopper() {
  return {.name = "Hopper",
          .sms = 132,
          .shared_bytes_per_sm = 228 << 10,
          .shared_bytes_per_block = 227 << 10,
          .l2_bytes = 50 << 20,
          .cooperative_launch = true};
}

// Every GPU that we support can stand in for this one.
inline gpu::Device small_turing() {
  return {.name = "Turing",
          .sms = 6,
          .shared_bytes_per_sm = 64 << 10,
          .shared_bytes_per_block = 64 << 10,
          .l2_bytes = 1 << 20,
          .cooperative_launch = true,
          .watchdog = true};
}

}  // namespace breakeven::test
