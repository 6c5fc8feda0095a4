// The whole of every thread's patch, in shared memory, for kSlots planes at a time. It stands in for seams
// where a rule of radius 1 reads corners and a patch is narrow: one load then brings the cell beside a row,
// which would otherwise take a shuffle and a test for the edge for each of its words.
#pragma once

#include "kernels/heat/tuned/patch.cuh"

namespace breakeven::gpu::tuned_heat {

template <class T, int kLanes, int kWide, int kTall, int kSlots>
class Sheets {
  using Cell = Row<T, 1>;
  static_assert(kWide == 2 && kLanes == kWarp);
  // The lanes' first cells lie side by side, and after a gap their second ones. Whichever neighbour a warp
  // reads, its lanes then reach different banks, even the lane at the edge that reads a cell of its own.
  static constexpr int kColumnBytes = (kLanes + 1) * sizeof(T);
  static constexpr int kRowBytes = kWide * kColumnBytes;
  static constexpr int kSlotBytes = kTall * kRowBytes;
  static constexpr int kPatchBytes = kSlots * kSlotBytes;

 public:
  __device__ static int bytes() { return blockDim.x / kLanes * kPatchBytes; }

  // Every slot starts full of `filler`, once the block has passed a barrier. With a radius of 1, a mirrored
  // edge is a copied one.
  __device__ Sheets(std::byte* shared, const Ends<T>& x_ends, const Ends<T>& y_ends, T filler)
      : x_ends_(x_ends),
        y_ends_(y_ends),
        own_(shared + threadIdx.x / kLanes * kPatchBytes + lane() * sizeof(T)),
        to_north_(first() ? 0 : kSlotBytes - kRowBytes - kPatchBytes),
        to_south_(last() ? kSlotBytes - kRowBytes : kPatchBytes),
        to_west_(lane() == 0 ? 0 : kRowBytes - kColumnBytes - int{sizeof(T)}),
        to_east_(lane() == kLanes - 1 ? kRowBytes - kColumnBytes : int{sizeof(T)}) {
#pragma unroll 1
    for (int slot = 0; slot < kSlots; ++slot) share(slot, Patch<T, kWide, kTall>::of(filler));
  }

  __device__ __forceinline__ void share(int slot, const Patch<T, kWide, kTall>& patch) const {
#pragma unroll
    for (int i = 0; i < kTall * kWide; ++i)
      Cell::of(patch.rows[i / kWide].cells[i % kWide]).store(own_ + slot * kSlotBytes + i * kColumnBytes);
  }

  // Row j of a patch that was shared before the last barrier, from -1 to kTall.
  __device__ __forceinline__ WideRow<T, kWide, kLanes, 1> row(int slot, const Patch<T, kWide, kTall>& patch,
                                                              int j) const {
    const std::byte* const row =
        own_ + slot * kSlotBytes + (j < 0 ? to_north_ : (j < kTall ? j * kRowBytes : to_south_));
    Row<T, kWide + 2> cells;
#pragma unroll
    for (int i = -1; i <= kWide; ++i) {
      const bool inside = 0 <= i && i < kWide;
      const int along = inside ? i * kColumnBytes : (i < 0 ? to_west_ : to_east_);
      T cell = inside && 0 <= j && j < kTall ? patch.rows[j].cells[i] : Cell::load(row + along).cells[0];
      if (j < 0) cell = or_fixed(cell, first(), y_ends_.first);
      if (j == kTall) cell = or_fixed(cell, last(), y_ends_.last);
      if (i < 0) cell = or_fixed(cell, lane() == 0, x_ends_.first);
      if (i == kWide) cell = or_fixed(cell, lane() == kLanes - 1, x_ends_.last);
      cells.cells[1 + i] = cell;
    }
    return WideRow<T, kWide, kLanes, 1>(cells);
  }

 private:
  __device__ static int lane() { return threadIdx.x % kLanes; }
  __device__ static bool first() { return threadIdx.x < kLanes; }
  __device__ static bool last() { return threadIdx.x + kLanes >= blockDim.x; }

  __device__ __forceinline__ static T or_fixed(T cell, bool outside, const Edge<T>& edge) {
    return pick(outside && edge.kind == EdgeKind::kFixed, edge.value, cell);
  }

  Ends<T> x_ends_, y_ends_;
  std::byte* own_;
  int to_north_, to_south_, to_west_, to_east_;
};

}  // namespace breakeven::gpu::tuned_heat
