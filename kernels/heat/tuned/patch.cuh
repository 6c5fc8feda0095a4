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

  template <class Change>
  __device__ __forceinline__ void merge(const Patch& a, const Patch& b, Change change) {
#pragma unroll
    for (int j = 0; j < kTall; ++j) rows[j].merge(a.rows[j], b.rows[j], change);
  }
};

// Where this thread's patch lies in a plane of the grid.
template <int kLanes, int kWide, int kTall>
class Place {
 public:
  // A bit for each cell of the patch, row by row.
  using Mask = std::conditional_t<kWide * kTall <= 32, std::uint32_t, std::uint64_t>;

  // An overhang is a whole number of patches, so a patch never wraps in its middle.
  template <class Scheme>
  __device__ Place(const Job<Scheme>& job, const Piece& y)
      : first_row_(job.y.wrapped(y.origin + top()) * job.x.cells), pitch_(job.x.cells) {}

  __device__ static int lane() { return threadIdx.x % kLanes; }
  __device__ static int left() { return lane() * kWide; }

  // From the start of a plane to that of the patch's first row.
  __device__ std::int64_t first_row() const { return first_row_; }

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

  // The patch's cells in a rectangle of the block's. If the lanes take turns along a row, kCells at a time,
  // these are instead the cells that fall to this one.
  template <int kCells = kWide>
  __device__ static Mask within(Interval x, Interval y) {
    Mask columns = 0;
    Mask rows = 0;
#pragma unroll
    for (int i = 0; i < kWide; ++i) {
      columns |= Mask{x.contains((i / kCells * kLanes + lane()) * kCells + i % kCells)} << i;
    }
#pragma unroll
    for (int j = 0; j < kTall; ++j) rows |= Mask{y.contains(top() + j)} << (j * kWide);
    return columns * rows;
  }

  // visit(j, i, row) for each chunk of kCells whose first cell has a bit in `cells`.
  template <int kCells, class Cell, class Visit>
  __device__ __forceinline__ void for_each_chunk(Cell* first, Mask cells, Visit visit) const {
    cells = unhoisted(cells);
    for_each_row(first, [&](int j, Cell* row) {
#pragma unroll
      for (int i = 0; i < kWide; i += kCells) {
        if ((cells >> (j * kWide + i) & 1) != 0) visit(j, i, row);
      }
    });
  }

 private:
  __device__ static int top() { return threadIdx.x / kLanes * kTall; }

  std::int64_t first_row_;
  std::int64_t pitch_;
};

// The rows just north and south of a patch, the nearest first.
template <class T, int kWide, int kRadius>
struct Border {
  Row<T, kWide> north[kRadius];
  Row<T, kWide> south[kRadius];

  // Row j, which counts from the patch's first.
  template <int kTall>
  __device__ __forceinline__ Row<T, kWide> row(const Patch<T, kWide, kTall>& patch, int j) const {
    if (j < 0) return north[-1 - j];
    if (j < kTall) return patch.rows[j];
    return south[j - kTall];
  }
};

// The rows within kRadius of either end of every thread's patch, in shared memory, for kSlots patches at a
// time. A block has at least kRadius rows.
//
// The edges of the block cost no instruction. A thread there reads rows from inside, which make a copied or a
// mirrored edge, or those of an extra patch, which hold the values of fixed ones.
template <class T, int kLanes, int kWide, int kTall, int kRadius, int kSlots>
class Seams {
  using Cells = Row<T, kWide>;
  static constexpr int kRows = seam_rows(kTall, kRadius);
  static constexpr int kRowBytes = kLanes * Cells::kBytes;  // the lanes' packets lie side by side
  static constexpr int kSlotBytes = kRows * kRowBytes;
  static constexpr int kPatchBytes = kSlots * kSlotBytes;
  static_assert(kRows >= 2);

 public:
  __device__ static int bytes() { return (blockDim.x / kLanes + 1) * kPatchBytes; }

  // Every slot starts full of `filler`, once the block has passed a barrier.
  __device__ Seams(std::byte* shared, const Ends<T>& ends, T filler) {
    const int top = threadIdx.x / kLanes * kTall;
    const int height = blockDim.x / kLanes * kTall;
    std::byte* const extra = shared + threadIdx.x % kLanes * kBytesPerPacket;
    const auto row_at = [&](unsigned y) {
      return extra + (1 + y / kTall) * kPatchBytes + in_slot(y % kTall);
    };
    const auto image = [](const Edge<T>& edge, int outside) {
      return edge.kind == EdgeKind::kMirrored ? outside : 0;
    };
    own_ = row_at(top);
#pragma unroll
    for (int d = 0; d < kRadius; ++d) {
      const int north = top - 1 - d;
      const int south = top + kTall + d;
      north_[d] = row_at(north >= 0 ? north : image(ends.first, -1 - north));
      south_[d] = row_at(south < height ? south : height - 1 - image(ends.last, south - height));
      if (north < 0 && ends.first.kind == EdgeKind::kFixed) north_[d] = extra;
      if (south >= height && ends.last.kind == EdgeKind::kFixed) south_[d] = extra + kRowBytes;
    }
#pragma unroll 1
    for (int slot = 0; slot < kSlots; ++slot) {
      share(slot, Patch<T, kWide, kTall>::of(filler));
      if (top > 0) continue;
      store(Cells::of(ends.first.value), extra + slot * kSlotBytes);
      store(Cells::of(ends.last.value), extra + slot * kSlotBytes + kRowBytes);
    }
  }

  __device__ __forceinline__ void share(int slot, const Patch<T, kWide, kTall>& patch) const {
#pragma unroll
    for (int j = 0; j < kTall; ++j) {
      if (min(j, kTall - 1 - j) < kRadius) store(patch.rows[j], own_ + slot * kSlotBytes + in_slot(j));
    }
  }

  // There must be a barrier between share() and this.
  __device__ __forceinline__ Border<T, kWide, kRadius> border(int slot) const {
    Border<T, kWide, kRadius> border;
#pragma unroll
    for (int d = 0; d < kRadius; ++d) {
      border.north[d] = load(north_[d] + slot * kSlotBytes);
      border.south[d] = load(south_[d] + slot * kSlotBytes);
    }
    return border;
  }

 private:
  // A packet holds the same word of four cells, so a field that the rule reads only at the centre is not
  // loaded. A number's words stay together, since they must lie in neighbouring registers.
  static constexpr int kWords = sizeof(T) / 4;
  static constexpr bool kByField = kWide == 4 && !std::is_arithmetic_v<T> && kWords == 2;

  template <int kAcross>
  __device__ __forceinline__ static Cells transposed(Cells row) {
    constexpr int kCount = kWide * kWords;
    unsigned words[2][kCount];
    std::memcpy(words[0], &row, sizeof(row));
#pragma unroll
    for (int i = 0; i < kCount; ++i) words[1][i % kAcross * (kCount / kAcross) + i / kAcross] = words[0][i];
    std::memcpy(&row, words[kByField ? 1 : 0], sizeof(row));
    return row;
  }

  __device__ __forceinline__ static void store(const Cells& row, std::byte* to) {
    transposed<kWords>(row).store(to, kLanes);
  }
  __device__ __forceinline__ static Cells load(const std::byte* from) {
    return transposed<kWide>(Cells::load(from, kLanes));
  }

  __device__ static int in_slot(int j) { return (j < kRadius ? j : j - (kTall - kRows)) * kRowBytes; }

  std::byte* own_;
  const std::byte* north_[kRadius];
  const std::byte* south_[kRadius];
};

}  // namespace breakeven::gpu::tuned_heat
