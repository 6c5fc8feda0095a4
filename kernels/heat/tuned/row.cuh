// A row of cells across several lanes of a warp, a few in each lane's registers.
#pragma once

#include <cuda_pipeline_primitives.h>

#include <cstddef>
#include <cstring>
#include <numeric>
#include <type_traits>

#include "kernels/cuda/launch.cuh"
#include "kernels/heat/tuned/job.cuh"
#include "kernels/stencil/tuned/shuffle.cuh"

namespace breakeven::gpu::tuned_heat {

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

template <class T = std::byte>
__device__ __forceinline__ T* shared_memory() {
  extern __shared__ uint4 shared_packets[];
  return reinterpret_cast<T*>(shared_packets);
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

// The widest unit in which an aligned block of so many bytes can be moved, and a type of that size.
template <std::size_t kBytes>
constexpr int kUnitOf = std::gcd(kBytes, kBytesPerPacket);

template <int kBytes>
using Unit = std::conditional_t<
    kBytes == 16, uint4,
    std::conditional_t<kBytes == 8, std::uint64_t,
                       std::conditional_t<kBytes == 4, unsigned,
                                          std::conditional_t<kBytes == 2, std::uint16_t, std::uint8_t>>>>;

// A lane's part of a row.
template <class T, int kWide>
struct Row {
  static constexpr int kBytes = kWide * sizeof(T);

  T cells[kWide];

  __device__ static Row of(T value) {
    Row row;
#pragma unroll
    for (T& cell : row.cells) cell = value;
    return row;
  }

  // Each cell becomes change(itself, the same cell of `a`, and of `b`).
  template <class Change>
  __device__ __forceinline__ void merge(const Row& a, const Row& b, Change change) {
#pragma unroll
    for (int i = 0; i < kWide; ++i) cells[i] = change(cells[i], a.cells[i], b.cells[i]);
  }

  template <int kCells>
  __device__ __forceinline__ Row<T, kCells> part(int first) const {
    Row<T, kCells> part;
#pragma unroll
    for (int i = 0; i < kCells; ++i) part.cells[i] = cells[first + i];
    return part;
  }

  template <int kCells>
  __device__ __forceinline__ void set_part(int first, const Row<T, kCells>& part) {
#pragma unroll
    for (int i = 0; i < kCells; ++i) cells[first + i] = part.cells[i];
  }

  // In memory the row is in aligned units of kUnit bytes, which start `stride` units apart.
  template <int kUnit = kUnitOf<kBytes>>
  __device__ __forceinline__ static Row load(const void* from, int stride = 1) {
    Unit<kUnit> units[kBytes / kUnit];
#pragma unroll
    for (int i = 0; i < kBytes / kUnit; ++i) units[i] = static_cast<const Unit<kUnit>*>(from)[i * stride];
    Row row;
    std::memcpy(&row, units, kBytes);
    return row;
  }

  template <int kUnit = kUnitOf<kBytes>>
  __device__ __forceinline__ void store(void* to, int stride = 1) const {
    Unit<kUnit> units[kBytes / kUnit];
    std::memcpy(units, this, kBytes);
#pragma unroll
    for (int i = 0; i < kBytes / kUnit; ++i) static_cast<Unit<kUnit>*>(to)[i * stride] = units[i];
  }

  // Whether any of the cells that have a bit in `chosen` moves on its way to `next`.
  template <class Mask, class Lookout>
  __device__ __forceinline__ bool moves(const Row& next, Mask chosen, const Lookout& lookout) const {
    bool moved = false;
#pragma unroll
    for (int i = 0; i < kWide; ++i)
      moved |= ((chosen >> i & 1) != 0) & lookout.moves(cells[i], next.cells[i]);
    return moved;
  }
};

// How cells of the grid and of the source go to and from global memory: in chunks of whole packets if the
// rows are aligned, and otherwise one by one.
template <class Scheme, bool kAligned>
struct Chunks {
  static constexpr int kCells = kAligned ? Scheme::kGrain : 1;

  template <class T>
  static constexpr int kUnit = kUnitOf < kAligned ? kCells * sizeof(T) : alignof(T) > ;

  template <class T>
  __device__ __forceinline__ static Row<T, kCells> load(const T* from) {
    return Row<T, kCells>::template load<kUnit<T>>(from);
  }

  template <class T>
  __device__ __forceinline__ static void store(const Row<T, kCells>& chunk, T* to) {
    chunk.template store<kUnit<T>>(to);
  }

  // Copies a chunk to shared memory. From sm_80 on it needs no register to wait in, and is complete only
  // after __pipeline_wait_prior().
  template <class T>
  __device__ __forceinline__ static void start_copy(const T* from, void* to) {
    if constexpr (kUnit<T> >= 4) {
#pragma unroll
      for (int at = 0; at < Row<T, kCells>::kBytes; at += kUnit<T>) {
        __pipeline_memcpy_async(static_cast<std::byte*>(to) + at,
                                reinterpret_cast<const std::byte*>(from) + at, kUnit<T>);
      }
    } else {
      store(load(from), static_cast<T*>(to));
    }
  }
};

// Calls move(chunks), with the widest Chunks that suit the job's grids.
template <class Scheme, class Move>
__device__ __forceinline__ void with_widest_chunks(const Job<Scheme>& job, Move move) {
  job.aligned ? move(Chunks<Scheme, true>{}) : move(Chunks<Scheme, false>{});
}

// A lane's part of a row and kRadius more cells on each side, from the lanes next to it. The assembler drops
// a shuffle whose result the rule does not read.
template <class T, int kWide, int kLanes, int kRadius>
class WideRow {
  static_assert(kRadius <= kWide);

 public:
  WideRow() = default;
  __device__ explicit WideRow(const Row<T, kWide + 2 * kRadius>& cells) : cells_(cells) {}

  __device__ __forceinline__ WideRow(const Row<T, kWide>& row, const Ends<T>& ends) {
    const unsigned lane = threadIdx.x % kLanes;
    cells_.set_part(kRadius, row);
#pragma unroll
    for (int d = 0; d < kRadius; ++d) {
      const T near_first = row.cells[d];
      const T near_last = row.cells[kWide - 1 - d];
      const T west = tuned_stencil::from_left(near_last);
      const T east = tuned_stencil::from_right(near_first);
      cells_.cells[kRadius - 1 - d] = pick(lane == 0, beyond(ends.first, row.cells[0], near_first), west);
      cells_.cells[kRadius + kWide + d] =
          pick(lane == kLanes - 1, beyond(ends.last, row.cells[kWide - 1], near_last), east);
    }
  }

  // The same row again. Only the cells on each side of `earlier` are read, so only those take registers.
  __device__ __forceinline__ WideRow(const Row<T, kWide>& row, const WideRow& earlier)
      : cells_(earlier.cells_) {
    cells_.set_part(kRadius, row);
  }

  // The lane's own cells are 0 to kWide - 1.
  __device__ __forceinline__ T operator[](int i) const { return cells_.cells[kRadius + i]; }

 private:
  Row<T, kWide + 2 * kRadius> cells_;
};

// One step of one row of a two-dimensional grid. row_at(dy) is the WideRow of a row near it.
template <class Scheme, int kWide, class RowAt>
__device__ __forceinline__ auto next_row(const Scheme& scheme,
                                         const Row<typename Scheme::Source, kWide>& source, RowAt row_at) {
  using T = typename Scheme::Cell;
  constexpr int kRadius = Scheme::kRadius;
  decltype(row_at(0)) rows[2 * kRadius + 1];
#pragma unroll
  for (int dy = -kRadius; dy <= kRadius; ++dy) rows[kRadius + dy] = row_at(dy);
  Row<T, kWide> next;
#pragma unroll
  for (int i = 0; i < kWide; ++i) {
    next.cells[i] = scheme.apply(
        [&rows, i](int /*dz*/, int dy, int dx) { return rows[kRadius + dy][i + dx]; }, source.cells[i]);
  }
  return next;
}

}  // namespace breakeven::gpu::tuned_heat
