// A block holds a rectangle of cells in registers, a patch in each thread. A thread gets the cells to the
// west and east of its patch by shuffles, and the rows to the north and south through shared memory.
#pragma once

#include <cstdint>
#include <type_traits>

#include "kernels/heat/tuned/row.cuh"

namespace breakeven::gpu::tuned_heat {

template <class T, int kWide, int kTall>
struct Patch {
  Row<T, kWide> rows[kTall];

  __device__ static Patch of(T value) {
    Patch patch;
#pragma unroll
    for (auto& row : patch.rows) row = Row<T, kWide>::of(value);
    return patch;
  }

  template <class Pick>
  __device__ __forceinline__ void merge(const Patch& other, Pick pick) {
#pragma unroll
    for (int j = 0; j < kTall; ++j) rows[j].merge(other.rows[j], pick);
  }
};

// Where this thread's patch lies in a plane of the grid. It moves chosen cells to and from there.
template <class T, int kLanes, int kWide, int kTall>
class Place {
 public:
  // A bit for each cell of the patch, row by row.
  using Mask = std::conditional_t<kWide * kTall <= 32, std::uint32_t, std::uint64_t>;

  // An overhang is a whole number of patches, so a patch never wraps in its middle.
  __device__ Place(const Job<T>& job, const Piece& x, const Piece& y)
      : offset_(job.y.wrapped(y.origin + top()) * job.x.cells + job.x.wrapped(x.origin + left())),
        pitch_(job.x.cells) {}

  // From the start of a plane to the patch's first cell.
  __device__ std::int64_t offset() const { return offset_; }

  // visit(j, row) for each row of the patch that starts at `first`.
  template <class Cell, class Visit>
  __device__ __forceinline__ void for_each_row(Cell* first, Visit visit) const {
#pragma unroll
    for (int j = 0; j < kTall; ++j, first += pitch_) {
      asm("" : "+l"(first));  // or the compiler works out each row's address from scratch
      __builtin_assume(__isGlobal(first));
      visit(j, first);
    }
  }

  // The patch's cells in a rectangle of the block's.
  __device__ static Mask within(Interval x, Interval y) {
    Mask columns = 0;
    Mask rows = 0;
#pragma unroll
    for (int i = 0; i < kWide; ++i) columns |= Mask{x.contains(left() + i)} << i;
#pragma unroll
    for (int j = 0; j < kTall; ++j) rows |= Mask{y.contains(top() + j)} << (j * kWide);
    return columns * rows;
  }

  // These two move kCells at a time: single cells, or packets where the grid and the mask are aligned to
  // them.
  template <int kCells>
  __device__ __forceinline__ void load(const T* first, Mask cells, Patch<T, kWide, kTall>& patch) const {
    for_each<kCells>(first, cells, [&](int j, int i, const T* at) {
      if constexpr (kCells == 1) {
        patch.rows[j].cells[i] = *at;
      } else {
        patch.rows[j].load_packet(i / kCells, at);
      }
    });
  }

  template <int kCells>
  __device__ __forceinline__ void store(const Patch<T, kWide, kTall>& patch, Mask cells, T* first) const {
    for_each<kCells>(first, cells, [&](int j, int i, T* at) {
      if constexpr (kCells == 1) {
        *at = patch.rows[j].cells[i];
      } else {
        patch.rows[j].store_packet(i / kCells, at);
      }
    });
  }

 private:
  __device__ static int left() { return threadIdx.x % kLanes * kWide; }
  __device__ static int top() { return threadIdx.x / kLanes * kTall; }

  template <int kCells, class Cell, class Visit>
  __device__ __forceinline__ void for_each(Cell* first, Mask cells, Visit visit) const {
    cells = unhoisted(cells);
    for_each_row(first, [&](int j, Cell* row) {
#pragma unroll
      for (int i = 0; i < kWide; i += kCells) {
        if ((cells >> (j * kWide + i) & 1) != 0) visit(j, i, row + i);
      }
    });
  }

  std::int64_t offset_;
  std::int64_t pitch_;
};

// The first and last rows of every thread's patch, in shared memory, for kSlots patches at a time.
//
// The edges of the block cost no instruction. A thread there reads back its own outer row, which is a copied
// edge; for a fixed edge it fills that place once, and never writes it again.
template <class T, int kLanes, int kWide, int kSlots>
class Seams {
 public:
  static constexpr int kCellsPerThread = kSlots * 2 * kWide;

  // Every slot starts full of what lies beyond `filler`, once the block has passed a barrier.
  template <class Edges>
  __device__ Seams(T* shared, const Edges& edges, T filler) {
    constexpr int kToNextPatch = kLanes * kCellsPerThread;
    const bool first = threadIdx.x < kLanes;
    const bool last = threadIdx.x + kLanes >= blockDim.x;
    own_ = shared + threadIdx.x / kLanes * kToNextPatch + threadIdx.x % kLanes * kPacketCells<T>;
    north_ = first ? own_ : own_ - kToNextPatch + kRowCells;
    south_ = last ? own_ + kRowCells : own_ + kToNextPatch;
    shares_first_ = !(first && kIsFixed<Edges>);
    shares_last_ = !(last && kIsFixed<Edges>);
#pragma unroll 1
    for (int slot = 0; slot < kSlots; ++slot) {
      Cells::of(beyond(edges, filler)).store(own_ + slot * kSlotCells, kStride);
      Cells::of(beyond(edges, filler)).store(own_ + slot * kSlotCells + kRowCells, kStride);
    }
  }

  __device__ __forceinline__ void share(int slot, const Row<T, kWide>& first,
                                        const Row<T, kWide>& last) const {
    if (shares_first_) first.store(own_ + slot * kSlotCells, kStride);
    if (shares_last_) last.store(own_ + slot * kSlotCells + kRowCells, kStride);
  }

  // There must be a barrier between share() and these.
  __device__ Row<T, kWide> north(int slot) const { return Cells::load(north_ + slot * kSlotCells, kStride); }
  __device__ Row<T, kWide> south(int slot) const { return Cells::load(south_ + slot * kSlotCells, kStride); }

 private:
  using Cells = Row<T, kWide>;
  static constexpr int kStride = kLanes * kPacketCells<T>;  // the lanes' packets lie side by side
  static constexpr int kRowCells = kLanes * kWide;
  static constexpr int kSlotCells = 2 * kRowCells;

  T* own_;
  const T* north_;
  const T* south_;
  bool shares_first_;
  bool shares_last_;
};

}  // namespace breakeven::gpu::tuned_heat
