// A row of cells across several lanes of a warp, a few in each lane's registers.
#pragma once

#include <cuda_pipeline_primitives.h>

#include <cstring>
#include <type_traits>

#include "kernels/cuda/launch.cuh"
#include "kernels/heat/tuned/job.cuh"
#include "kernels/heat/tuned/shapes.hpp"
#include "kernels/stencil/tuned/shuffle.cuh"

namespace breakeven::gpu::tuned_heat {

template <class T>
constexpr int kPacketCells = kBytesPerPacket / sizeof(T);

// Returns `value`, in such a way that it stays in a register. The assembler would otherwise work it out again
// in every turn of a loop, with slow instructions that nothing overlaps. The whole warp must call this.
template <class Integer>
__device__ __forceinline__ Integer pinned(Integer value) {
  return __shfl_sync(kAllLanes, value, threadIdx.x % kWarp);
}

template <class T>
__device__ __forceinline__ T* pinned_shared(T* pointer) {
  return static_cast<T*>(
      __cvta_shared_to_generic(pinned(static_cast<unsigned>(__cvta_generic_to_shared(pointer)))));
}

template <class T>
__device__ __forceinline__ T* pinned_global(T* pointer) {
  return static_cast<T*>(__cvta_global_to_generic(pinned(__cvta_generic_to_global(pointer))));
}

template <class T>
__device__ __forceinline__ T* shared_memory() {
  extern __shared__ uint4 shared_packets[];
  return reinterpret_cast<T*>(shared_packets);
}

// Calls move<kCells>(), with the most cells that one instruction can move to or from the job's grids.
template <class T, class Move>
__device__ __forceinline__ void with_widest_moves(const Job<T>& job, Move move) {
  job.aligned ? move.template operator()<kPacketCells<T>>() : move.template operator()<1>();
}

// Keeps a mask's bits together in one register. The compiler would test them ahead of the loop that uses
// them, and keep each answer in a register of its own.
template <class Mask>
__device__ __forceinline__ Mask unhoisted(Mask mask) {
  if constexpr (sizeof(Mask) == 4) {  // NOLINT(bugprone-branch-clone): the registers differ
    asm volatile("" : "+r"(mask));
  } else {
    asm volatile("" : "+l"(mask));
  }
  return mask;
}

// Copies one cell, or an aligned packet, from global to shared memory. From sm_80 on it needs no register to
// wait in, and is complete only after __pipeline_wait_prior().
template <int kCells, class T>
__device__ __forceinline__ void start_copy(const T* from, T* to) {
  if constexpr (kCells > 1 || alignof(T) == sizeof(T)) {
    __pipeline_memcpy_async(to, from, kCells * sizeof(T));
  } else {
    *to = *from;
  }
}

// A lane's part of a row.
template <class T, int kWide>
struct Row {
  static constexpr int kPackets = kWide / kPacketCells<T>;

  T cells[kWide];

  __device__ static Row of(T value) {
    Row row;
#pragma unroll
    for (T& cell : row.cells) cell = value;
    return row;
  }

  // Each cell becomes pick(itself, the same cell of `other`).
  template <class Pick>
  __device__ __forceinline__ void merge(const Row& other, Pick pick) {
#pragma unroll
    for (int i = 0; i < kWide; ++i) cells[i] = pick(cells[i], other.cells[i]);
  }

  __device__ void load_packet(int packet, const T* from) {
    const uint4 bits = *reinterpret_cast<const uint4*>(from);
    std::memcpy(&cells[packet * kPacketCells<T>], &bits, sizeof(bits));
  }

  __device__ void store_packet(int packet, T* to) const {
    uint4 bits;
    std::memcpy(&bits, &cells[packet * kPacketCells<T>], sizeof(bits));
    *reinterpret_cast<uint4*>(to) = bits;
  }

  // The packets are aligned, and start `stride` cells apart.
  __device__ static Row load(const T* from, int stride = kPacketCells<T>) {
    Row row;
#pragma unroll
    for (int packet = 0; packet < kPackets; ++packet) row.load_packet(packet, from + packet * stride);
    return row;
  }

  __device__ void store(T* to, int stride = kPacketCells<T>) const {
#pragma unroll
    for (int packet = 0; packet < kPackets; ++packet) store_packet(packet, to + packet * stride);
  }
};

// A lane's part of a row and one more cell on each side, from the lanes next to it: cells -1 to kWide.
// The assembler drops a shuffle whose result the rule does not read.
template <class T, int kWide, int kLanes>
class WideRow {
 public:
  WideRow() = default;

  template <class Edges>
  __device__ __forceinline__ WideRow(const Row<T, kWide>& row, const Edges& edges) : row_(row) {
    const unsigned lane = threadIdx.x % kLanes;
    const T first = row.cells[0];
    const T last = row.cells[kWide - 1];
    west_ = tuned_stencil::from_left(last);
    east_ = tuned_stencil::from_right(first);
    if (lane == 0) west_ = beyond(edges, first);
    if (lane == kLanes - 1) east_ = beyond(edges, last);
  }

  __device__ const Row<T, kWide>& row() const { return row_; }

  __device__ __forceinline__ T operator[](int i) const {
    if (i < 0) return west_;
    return i < kWide ? row_.cells[i] : east_;
  }

 private:
  Row<T, kWide> row_;
  T west_;
  T east_;
};

// One step of one row of a two-dimensional grid.
template <class T, int kWide, int kLanes, class Rule>
__device__ __forceinline__ Row<T, kWide> next_row(const WideRow<T, kWide, kLanes>& north,
                                                  const WideRow<T, kWide, kLanes>& centre,
                                                  const WideRow<T, kWide, kLanes>& south,
                                                  const Row<T, kWide>& source, const Rule& rule) {
  Row<T, kWide> next;
#pragma unroll
  for (int i = 0; i < kWide; ++i) {
    next.cells[i] = apply<2>(rule,
                             {north[i - 1], north[i], north[i + 1], centre[i - 1], centre[i], centre[i + 1],
                              south[i - 1], south[i], south[i + 1]},
                             source.cells[i]);
  }
  return next;
}

}  // namespace breakeven::gpu::tuned_heat
