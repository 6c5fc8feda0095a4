// The copy engine that each SM has from sm_90 on: one thread asks for a whole run of bytes, and no register
// holds them on the way. Addresses and sizes are multiples of 16. Call these only where kHasBulkCopy.
//
// The instructions are written in PTX, since CUDA 12's cuda::ptx lacks wrappers for several of them.
#pragma once

#include <cstdint>

namespace breakeven::gpu {

#if __CUDA_ARCH__ >= 900

constexpr bool kHasBulkCopy = true;

__device__ inline std::uint32_t shared_address(const void* pointer) {
  return static_cast<std::uint32_t>(__cvta_generic_to_shared(pointer));
}

// Global to shared memory. `barrier` is a word of shared memory, and serves one copy.
__device__ inline void start_bulk_load(const void* from, void* to, std::uint32_t bytes,
                                       std::uint64_t* barrier) {
  // The barrier opens when this one thread has arrived and so have the bytes.
  asm volatile(
      "mbarrier.init.shared.b64 [%0], 1;\n"
      "fence.proxy.async.shared::cta;\n"
      "mbarrier.arrive.expect_tx.release.cta.shared::cta.b64 _, [%0], %1;"
      :
      : "r"(shared_address(barrier)), "r"(bytes)
      : "memory");
  asm volatile(
#if __CUDA_ARCH__ >= 1200
      // There a copy into a cluster's memory compiles to a call into the driver.
      "cp.async.bulk.shared::cta"
#else
      "cp.async.bulk.shared::cluster"  // the only kind that toolkits before 12.8 know
#endif
      ".global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
      :
      : "r"(shared_address(to)), "l"(__cvta_generic_to_global(from)), "r"(bytes), "r"(shared_address(barrier))
      : "memory");
}

__device__ inline void wait_for_bulk_load(std::uint64_t* barrier) {
  std::uint32_t arrived = 0;
  while (arrived == 0) {
    asm volatile(
        "{ .reg .pred open;\n"
        "mbarrier.try_wait.parity.shared::cta.b64 open, [%1], 0;\n"
        "selp.b32 %0, 1, 0, open; }"
        : "=r"(arrived)
        : "r"(shared_address(barrier))
        : "memory");
  }
}

// Starts fetching global memory into L2.
__device__ inline void bulk_prefetch(const void* from, std::uint32_t bytes) {
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(__cvta_generic_to_global(from)),
               "r"(bytes));
}

#else

constexpr bool kHasBulkCopy = false;

__device__ inline void start_bulk_load(const void*, void*, std::uint32_t, std::uint64_t*) { __trap(); }
__device__ inline void wait_for_bulk_load(std::uint64_t*) { __trap(); }
__device__ inline void bulk_prefetch(const void*, std::uint32_t) { __trap(); }

#endif

}  // namespace breakeven::gpu
