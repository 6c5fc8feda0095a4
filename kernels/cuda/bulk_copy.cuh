// The copy engine that each SM has from sm_90 on: one thread asks for a whole run of bytes, and no register
// holds them on the way. Addresses and sizes are multiples of 16. Call these only where kHasBulkCopy.
//
// The instructions are written in PTX, since CUDA 12's cuda::ptx lacks wrappers for several of them.
#pragma once

#include <cstdint>

namespace breakeven::gpu {

// When the lines that a copy touches should leave L2: in their turn, or before any others.
enum class Eviction { kNormal, kFirst };

#if __CUDA_ARCH__ >= 900

constexpr bool kHasBulkCopy = true;

__device__ inline std::uint32_t shared_address(const void* pointer) {
  return static_cast<std::uint32_t>(__cvta_generic_to_shared(pointer));
}

__device__ inline std::uint64_t cache_policy(Eviction eviction) {
  std::uint64_t policy = 0;
  if (eviction == Eviction::kFirst) {
    asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(policy));
  } else {
    asm("createpolicy.fractional.L2::evict_normal.b64 %0;" : "=l"(policy));
  }
  return policy;
}

// Global to shared memory. `barrier` is a word of shared memory, and serves one copy.
__device__ inline void start_bulk_load(const void* from, void* to, std::uint32_t bytes, Eviction eviction,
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
      ".global.mbarrier::complete_tx::bytes.L2::cache_hint [%0], [%1], %2, [%3], %4;"
      :
      : "r"(shared_address(to)), "l"(__cvta_generic_to_global(from)), "r"(bytes),
        "r"(shared_address(barrier)), "l"(cache_policy(eviction))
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

// Each thread that has written shared memory for a bulk store calls this, and then the block synchronises.
__device__ inline void release_to_bulk_store() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// Shared to global memory. It returns once the shared memory has been read, so the block may then end.
__device__ inline void bulk_store(const void* from, void* to, std::uint32_t bytes, Eviction eviction) {
  asm volatile(
      "cp.async.bulk.global.shared::cta.bulk_group.L2::cache_hint [%0], [%1], %2, %3;\n"
      "cp.async.bulk.commit_group;\n"
      "cp.async.bulk.wait_group.read 0;"
      :
      : "l"(__cvta_generic_to_global(to)), "r"(shared_address(from)), "r"(bytes), "l"(cache_policy(eviction))
      : "memory");
}

// Starts fetching global memory into L2.
__device__ inline void bulk_prefetch(const void* from, std::uint32_t bytes) {
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(__cvta_generic_to_global(from)),
               "r"(bytes));
}

#else

constexpr bool kHasBulkCopy = false;

__device__ inline void start_bulk_load(const void*, void*, std::uint32_t, Eviction, std::uint64_t*) {
  __trap();
}
__device__ inline void wait_for_bulk_load(std::uint64_t*) { __trap(); }
__device__ inline void release_to_bulk_store() { __trap(); }
__device__ inline void bulk_store(const void*, void*, std::uint32_t, Eviction) { __trap(); }
__device__ inline void bulk_prefetch(const void*, std::uint32_t) { __trap(); }

#endif

}  // namespace breakeven::gpu
