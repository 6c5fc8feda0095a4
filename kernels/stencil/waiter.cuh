// How blocks signal and wait. Every hand-written technique goes through a Waiter, so the memory ordering and
// the guard against hanging are written once, and tests can put a faulty Waiter in its place.
//
// A store in one block reaches a load in another by this chain, and every link is needed:
//   store -> __syncthreads -> release of a flag -> acquire of that flag -> __syncthreads -> load
// The same chain keeps a load before the store that overwrites its cell in the next step.
#pragma once

#include <cuda/atomic>

#include <cstdint>

#include "kernels/cuda/packet.cuh"
#include "kernels/cuda/timer.cuh"

namespace breakeven::gpu::stepping {

// A count that only grows during a launch. As nothing resets it, a slow block cannot miss its value.
using Flag = std::uint64_t;

struct Flags {
  Flag* first;
  unsigned size;
  unsigned stride = 1;

  __device__ Flag& operator[](unsigned i) const { return first[i * stride]; }
};

// How many steps each tile has done. Each flag has a cache line to itself, so that polling one does not
// delay a store to another.
struct Progress {
  static constexpr unsigned kStride = kCacheLineBytes / sizeof(Flag);

  Flag* flags;
  unsigned tiles;

  __device__ Flags of(unsigned tile) const { return {flags + tile * kStride, 1}; }

  // The tile and its neighbours.
  __device__ Flags around(unsigned tile) const {
    const unsigned first = tile == 0 ? 0 : tile - 1;
    return {flags + first * kStride, min(tile + 2, tiles) - first, kStride};
  }
};

// What the waiters leave for the host.
struct WaitLog {
  std::uint64_t stalled;
  std::uint64_t spins;
  std::uint64_t ns;
};

struct Watch {
  WaitLog* log;
  std::int64_t patience_ns;
};

using Atomic = cuda::atomic_ref<std::uint64_t, cuda::thread_scope_device>;

// All threads of a block make each call together.
template <cuda::memory_order Release, cuda::memory_order Acquire>
class BasicWaiter {
 public:
  __device__ explicit BasicWaiter(Watch watch) : watch_(watch) {}

  // Publishes all that the block has done or seen, by setting each flag to `count`.
  __device__ void signal(Flags flags, std::uint64_t count) {
    __syncthreads();
#pragma unroll 1
    for (unsigned i = threadIdx.x; i < flags.size; i += blockDim.x) Atomic(flags[i]).store(count, Release);
  }

  // The same, by adding one to a flag that blocks share.
  __device__ void check_in(Flag* flag) {
    __syncthreads();
    if (threadIdx.x == 0) Atomic(*flag).fetch_add(1, Release);
  }

  // Waits until every flag has reached `count`. False, in all threads, if the run has stalled.
  __device__ bool wait(Flags flags, std::uint64_t count) {
    bool reached = true;
#pragma unroll 1
    for (unsigned i = threadIdx.x; reached && i < flags.size; i += blockDim.x)
      reached = spin(flags[i], count);
    return __syncthreads_and(reached);
  }

 protected:
  __device__ WaitLog& log() const { return *watch_.log; }
  // This thread's polls that found a flag short of its count.
  __device__ std::uint64_t spins() const { return spins_; }

 private:
  // Most waits end long before this many polls, and so never read the clock.
  static constexpr unsigned kPollsPerLook = 1024;
  // A longer gap between two looks means that the whole kernel was paused, which is no stall.
  static constexpr std::int64_t kLongestLookNs = 20'000'000;

  __device__ bool spin(Flag& flag, std::uint64_t count) {
    std::int64_t last_look = 0;
    std::int64_t waited_ns = 0;
    for (unsigned polls = 1; Atomic(flag).load(Acquire) < count; ++polls) {
      ++spins_;
      if (polls % kPollsPerLook != 0) continue;
      const std::int64_t now = now_ns();
      if (last_look != 0) waited_ns += now - last_look < kLongestLookNs ? now - last_look : kLongestLookNs;
      last_look = now;
      const Atomic stalled(log().stalled);
      if (waited_ns > watch_.patience_ns) stalled.store(1, cuda::memory_order_relaxed);
      if (stalled.load(cuda::memory_order_relaxed) != 0) return false;
    }
    return true;
  }

  Watch watch_;
  std::uint64_t spins_ = 0;
};

using Waiter = BasicWaiter<cuda::memory_order_release, cuda::memory_order_acquire>;

// Also measures the waits, and adds them to the log when the block ends.
class CountingWaiter : public Waiter {
 public:
  using Waiter::Waiter;

  __device__ ~CountingWaiter() {
    if (spins() > 0) Atomic(log().spins).fetch_add(spins(), cuda::memory_order_relaxed);
    if (threadIdx.x == 0) Atomic(log().ns).fetch_add(ns_, cuda::memory_order_relaxed);
  }

  __device__ bool wait(Flags flags, std::uint64_t count) {
    const std::int64_t start = threadIdx.x == 0 ? now_ns() : 0;
    const bool reached = Waiter::wait(flags, count);
    if (threadIdx.x == 0) ns_ += now_ns() - start;
    return reached;
  }

 private:
  std::uint64_t ns_ = 0;
};

}  // namespace breakeven::gpu::stepping
