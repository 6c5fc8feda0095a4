// Copies a tile between global and shared memory, at full speed whatever its address.
//
// Wide copies need both of their addresses aligned. So the tile is put as far past the start of a cache line
// in shared memory as it is in global memory. Its whole lines are then aligned on both sides, and the few
// bytes before and after them are copied one to a thread.
//
//   lines   |        |        |        |        |
//   tile         [head|      body       |tail]
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "kernels/cuda/bulk_copy.cuh"
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/packet.cuh"
#include "kernels/scan/tuned/shapes.hpp"

namespace breakeven::gpu::tuned_scan {

// `T` is const for a tile of the input. A whole tile has `Size` elements, and an array's last may have fewer.
template <class T, unsigned Size>
class TileCopy {
 public:
  // A tile past the array's end is empty. `buffer` is shared memory that starts on a line, with room for a
  // whole tile and one line more.
  __device__ TileCopy(T* array, std::uint64_t n, std::uint64_t tile, std::byte* buffer) {
    const std::uint64_t first = min(n, tile * Size);
    const unsigned bytes = min(n - first, std::uint64_t{Size}) * sizeof(T);
    const auto address = reinterpret_cast<std::uintptr_t>(array + first);
    global_ = reinterpret_cast<Byte*>(array + first);
    shared_ = buffer + address % kCacheLineBytes;
    head_ = min(bytes, static_cast<unsigned>(-address % kCacheLineBytes));
    tail_ = (bytes - head_) % kCacheLineBytes;
    body_ = bytes - head_ - tail_;
  }

  __device__ int size() const { return (head_ + body_ + tail_) / sizeof(T); }
  __device__ T* in_shared_memory() const { return reinterpret_cast<T*>(shared_); }

  // Starts fetching the tile into L2. One thread calls this.
  __device__ void prefetch() const {
    if (body_ != 0) bulk_prefetch(global_ + head_, body_);
  }

  // The whole block calls this, and can then read the tile.
  __device__ void load(bool bulk, Eviction eviction) const {
    __shared__ std::uint64_t barrier;
    const bool leads = bulk && body_ != 0 && threadIdx.x == 0;
    if (leads) start_bulk_load(global_ + head_, shared_ + head_, body_, eviction, &barrier);
    copy_by_threads(global_, shared_, bulk);
    if (leads) wait_for_bulk_load(&barrier);
    __syncthreads();
  }

  // The whole block calls this, once it has written the tile in shared memory.
  __device__ void store(bool bulk, Eviction eviction) const {
    if (bulk) release_to_bulk_store();
    __syncthreads();
    copy_by_threads(shared_, global_, bulk);
    if (bulk && body_ != 0 && threadIdx.x == 0) bulk_store(shared_ + head_, global_ + head_, body_, eviction);
  }

 private:
  using Byte = std::conditional_t<std::is_const_v<T>, const std::byte, std::byte>;
  using Bytes = Packet<std::uint32_t>;

  // Copies all that a bulk copy does not. Half of the threads see to the head, and half to the tail.
  __device__ void copy_by_threads(const std::byte* from, std::byte* to, bool bulk) const {
    static_assert(kTileThreads == 2 * kCacheLineBytes);
    const bool takes_head = threadIdx.x < kCacheLineBytes;
    const unsigned i = takes_head ? threadIdx.x : head_ + body_ + threadIdx.x - kCacheLineBytes;
    const bool takes_byte = i < (takes_head ? head_ : head_ + body_ + tail_);
    const std::byte held = takes_byte ? from[i] : std::byte{};  // it travels while the body does
    if (!bulk) copy_body(from, to);
    if (takes_byte) to[i] = held;
  }

  __device__ void copy_body(const std::byte* from, std::byte* to) const {
    constexpr int kRows = divide_up(Size * sizeof(T), kTileThreads * kPacketBytes);
    const unsigned packets = body_ / kPacketBytes;
    Bytes held[kRows] = {};
#pragma unroll
    for (unsigned row = 0, i = threadIdx.x; row < kRows; ++row, i += kTileThreads) {
      if (i < packets) held[row] = reinterpret_cast<const Bytes*>(from + head_)[i];
    }
    __syncwarp();  // or the compiler moves stores up, and fewer loads are in flight together
#pragma unroll
    for (unsigned row = 0, i = threadIdx.x; row < kRows; ++row, i += kTileThreads) {
      if (i < packets) reinterpret_cast<Bytes*>(to + head_)[i] = held[row];
    }
  }

  Byte* global_;
  std::byte* shared_;
  unsigned head_;  // in bytes, as are the next two
  unsigned body_;
  unsigned tail_;
};

}  // namespace breakeven::gpu::tuned_scan
