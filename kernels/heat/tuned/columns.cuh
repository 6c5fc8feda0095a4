// Large 3-D grids. A block walks up a column, some tens of cells each way, with a pipeline of steps whose
// planes fill its registers. A heavy rule has room for only one step.
//
// Most rules read only along the three axes through a cell. A stage then shares the seams of a plane
// a turn before that becomes the middle one, so one barrier, anywhere in the turn, serves all the stages. A
// rule that reads corners needs the seams of the plane that has just arrived, and a barrier in each stage.
#pragma once

#include "kernels/heat/tuned/passes.cuh"
#include "kernels/heat/tuned/patch.cuh"
#include "kernels/heat/tuned/pipeline.cuh"
#include "kernels/heat/tuned/sheets.cuh"

namespace breakeven::gpu::tuned_heat {

template <class Scheme, bool kWithCorners>
struct Column {
  static constexpr bool kCorners = kWithCorners;
  static constexpr ColumnShape kShape = kCorners ? Scheme::kShapes.corner_column : Scheme::kShapes.column;
  static constexpr int kLanes = kShape.lanes;
  static constexpr int kWide = kShape.wide;
  static constexpr int kTall = kShape.tall;
  static constexpr int kStages = kShape.stages;
  static constexpr int kSeamSlots = kShape.seam_slots();
  static_assert(kShape.barrier_stage < kStages && kShape.fetch_stage < kStages);
  // Another stage's barrier parts the last read of a slot from the next write.
  static_assert(!kCorners || kStages >= 2);

  // A lone stage gets each plane of the source just as it needs it, and so keeps none in registers.
  static constexpr int kSourceLag = kStages == 1 ? Scheme::kRadius : 0;

  using Cells = Patch<typename Scheme::Cell, kWide, kTall>;
  using Sources = Patch<typename Scheme::Source, kWide, kTall>;
  using PatchPlace = Place<kLanes, kWide, kTall>;
};

// Moves a column's planes from global memory, through a ring in shared memory, and back. Each warp moves its
// own patches, so it waits for no other. If a row of a patch is several chunks, all the warp's lanes take
// turns along one row after another, so that their chunks lie together.
template <class Scheme, class Column, class Chunks>
class PlaneMover {
  using T = typename Scheme::Cell;
  using Source = typename Scheme::Source;
  static constexpr int kWide = Column::kWide;
  static constexpr bool kDeals = Chunks::kCells < kWide;
  static constexpr int kLanes = kDeals ? kWarp : Column::kLanes;  // along a row
  static constexpr int kRowCells = Column::kLanes * kWide;
  static constexpr int kStride = kLanes * Chunks::kCells;  // from one of a lane's chunks to its next
  static constexpr int kChunks = kRowCells / kStride;
  using ChunkPlace = Place<kLanes, kRowCells / kLanes, Column::kTall * kLanes / Column::kLanes>;

 public:
  // The planes that it keeps from before the first have cells that reach no result. After its last plane it
  // repeats that one.
  __device__ PlaneMover(std::byte* shared, const Job<Scheme>& job, const Pass<T>& pass, const Piece& x,
                        const Piece& y, const Piece& z)
      : job_(job),
        in_(pass.in),
        place_(job, y),
        own_(pinned_shared(shared + threadIdx.x / kWarp * kPlanes * kSlotBytes + in_patch() * sizeof(T))),
        plane_(job.z.wrapped(z.origin) * job.plane_cells),
        source_plane_(plane_),
        planes_left_(z.length),
        planes_(z.length),
        owned_(place_.template within<Chunks::kCells>(x.own, y.own)) {
    // An overhang is no longer than the lanes' chunks together, so only a lane's outer two can wrap.
    const int column = static_cast<int>(x.origin) + place_.lane() * Chunks::kCells;
    const int first = job.x.wrapped(column);
    offset_ = place_.first_row() + first;
    unwrap_ = column - first;
    tail_ = job.x.wrapped(column + kRowCells - kStride) - first;
    out_ = pass.out + (z.origin - pass.steps * Scheme::kRadius) * job.plane_cells + offset_;
    if (kDeals) out_ += unwrap_;
#pragma unroll
    for (int i = 0; i < kKept; ++i) slots_[i] = (i == 0 ? kPlanes - 1 : i - 1) * kSlotBytes;
#pragma unroll 1
    for (int slot = 0; slot < kPlanes - 1; ++slot) {
      fetch(slot * kSlotBytes);
      if (slot >= kKept - 1) move_up();
    }
  }

  // Starts to fetch a plane in place of the one that advance() has dropped.
  __device__ __forceinline__ void refill() {
    fetch(free_);
    move_up();
  }

  // Waits for the next plane.
  __device__ __forceinline__ void advance() {
    free_ = slots_[0];
#pragma unroll
    for (int i = 0; i + 1 < kKept; ++i) slots_[i] = slots_[i + 1];
    int& newest = slots_[kKept - 1];
    newest = newest == (kPlanes - 1) * kSlotBytes ? 0 : newest + kSlotBytes;
    __pipeline_wait_prior(kPlanes - kKept - 1);
    if (kDeals) __syncwarp();
  }

  __device__ __forceinline__ auto newest() const { return plane_in(slots_[kKept - 1]); }
  __device__ __forceinline__ auto oldest() const { return plane_in(slots_[0]); }

  // Takes each plane that leaves the pipeline, and stores the block's own cells of it if it is `finished`.
  __device__ __forceinline__ void store(const typename Column::Cells& plane, bool finished) {
    // The oldest slot has been read, and serves to deal the cells out among the lanes.
    if constexpr (kDeals) {
#pragma unroll
      for (int j = 0; j < Column::kTall; ++j) plane.rows[j].store(patch_row<T>(slots_[0], j));
      __syncwarp();
    }
    place_.template for_each_chunk<Chunks::kCells>(out_, finished ? owned_ : 0, [&](int j, int i, T* row) {
      if constexpr (kDeals) {
        const int at = i * kLanes;
        Chunks::store(Chunks::load(dealt<T>(slots_[0], j) + at), row + at);
      } else {
        Chunks::store(plane.rows[j], row);
      }
    });
    out_ += job_.plane_cells;
  }

 private:
  static constexpr int kLag = Column::kSourceLag;
  static constexpr int kPlanes = Column::kShape.ring;
  static constexpr int kKept = Column::kShape.rereads ? 3 : 1;  // the rest are on their way
  // A slot has the rows of the warp's patches, and then those of the source.
  static constexpr int kSlotCells = kWarp * kWide * Column::kTall;
  static constexpr int kToSource = Scheme::kReadsSource ? kSlotCells * sizeof(T) : 0;
  static constexpr int kSlotBytes = kSlotCells * (sizeof(T) + Scheme::kSourceBytes);

  // The cells in a slot before this lane's patch.
  __device__ static int in_patch() {
    return threadIdx.x % kWarp / Column::kLanes * Column::kTall * kRowCells + Column::PatchPlace::left();
  }

  // Row j of that patch, and the lane's first chunk in the row that is its j-th to move.
  template <class V>
  __device__ V* patch_row(int slot, int j) const {
    return reinterpret_cast<V*>(own_ + slot + in_patch() * (int{sizeof(V)} - int{sizeof(T)})) + j * kRowCells;
  }

  template <class V>
  __device__ V* dealt(int slot, int j) const {
    return patch_row<V>(slot, j) + (kDeals ? place_.lane() * Chunks::kCells - in_patch() : 0);
  }

  __device__ __forceinline__ auto plane_in(int slot) const {
    Slices<typename Column::Cells, typename Column::Sources> plane;
#pragma unroll
    for (int j = 0; j < Column::kTall; ++j) {
      plane.cells.rows[j] = Row<T, kWide>::load(patch_row<T>(slot, j));
      plane.source.rows[j] = Row<Source, kWide>::load(patch_row<Source>(slot + kToSource, j));
    }
    return plane;
  }

  template <class V>
  __device__ __forceinline__ void fetch_from(const V* grid, std::int64_t plane, int slot) const {
    place_.for_each_row(grid + (plane + offset_), [&](int j, const V* row) {
#pragma unroll
      for (int i = 0; i < kChunks; ++i) {
        const int wrapped = i == 0 ? 0 : (i + 1 == kChunks ? tail_ : unwrap_ + i * kStride);
        Chunks::start_copy(row + wrapped, dealt<V>(slot, j) + i * kStride);
      }
    });
  }

  __device__ __forceinline__ void fetch(int slot) const {
    fetch_from(in_, plane_, slot);
    if constexpr (Scheme::kReadsSource)
      fetch_from(job_.source, kLag > 0 ? source_plane_ : plane_, slot + kToSource);
    __pipeline_commit();
  }

  __device__ __forceinline__ void move_up() {
    if (--planes_left_ > 0) plane_ += job_.plane_cells;
    if (plane_ == job_.cells) plane_ = 0;
    if (-kLag < planes_left_ && planes_left_ < planes_ - kLag) source_plane_ += job_.plane_cells;
    if (source_plane_ == job_.cells) source_plane_ = 0;
  }

  const Job<Scheme>& job_;
  const T* in_;
  T* out_;
  ChunkPlace place_;
  std::byte* own_;
  std::int64_t plane_;  // where the next plane to fetch starts in the grid
  std::int64_t source_plane_;
  std::int64_t offset_;  // from there to the lane's first chunk
  int unwrap_;           // and on to where that would be without wrapping,
  int tail_;             // or to the lane's last chunk
  int planes_left_;
  int planes_;
  typename ChunkPlace::Mask owned_;
  int free_ = 0;
  int slots_[kKept];
};

// One step of the middle plane of a window. row_at(dz, j) is a row of a patch or of its border, and
// wide_at(dz, j) the same with the cells on each side.
template <class Column, class Scheme, class Window, class RowAt, class WideAt>
__device__ __forceinline__ auto next_plane(const Scheme& scheme, const Window& window,
                                           const typename Column::Sources& source, RowAt row_at,
                                           WideAt wide_at) {
  constexpr int kRadius = Scheme::kRadius;
  constexpr int kReach = Column::kCorners ? kRadius : 0;  // of the rows whose flanks a cell's rule can read
  decltype(wide_at(0, 0)) rows[2 * kReach + 1][Column::kTall + 2 * kReach];
  typename Column::Cells next;
#pragma unroll
  for (int j = -2 * kReach; j < Column::kTall; ++j) {
#pragma unroll
    for (int dz = -kReach; dz <= kReach; ++dz) rows[kReach + dz][j + 2 * kReach] = wide_at(dz, j + kReach);
    if (j < 0) continue;
    Row<typename Scheme::Cell, Column::kWide> line[2 * kRadius + 1];  // from north to south
#pragma unroll
    for (int dy = -kRadius; dy <= kRadius; ++dy) line[kRadius + dy] = row_at(0, j + dy);
#pragma unroll
    for (int i = 0; i < Column::kWide; ++i) {
      const auto read = [&rows, &line, &window, j, i](int dz, int dy, int dx) {
        if constexpr (Column::kCorners) {
          return rows[kReach + dz][kReach + j + dy][i + dx];
        } else {
          if (dz != 0) return window[kRadius + dz].rows[j].cells[i];
          return dy != 0 ? line[kRadius + dy].cells[i] : rows[0][j][i + dx];
        }
      };
      next.rows[j].cells[i] = scheme.apply(read, source.rows[j].cells[i]);
    }
  }
  return next;
}

template <class Column, class Chunks, class Scheme, class Lookout>
__device__ __forceinline__ void walk_column(const Job<Scheme>& job, const Scheme& scheme,
                                            const Pass<typename Scheme::Cell>& pass, unsigned block,
                                            Lookout& lookout) {
  using T = typename Scheme::Cell;
  using Cells = typename Column::Cells;
  using Sources = typename Column::Sources;
  constexpr int kRadius = Scheme::kRadius;
  constexpr int kSlots = Column::kSeamSlots;
  constexpr int kUnrolled = Column::kCorners || Chunks::kCells < Column::kWide ? kSlots : 2 * kSlots;

  const Piece x = job.x_piece(block);
  const Piece y = job.y_piece(block);
  const Piece z = job.z_piece(block);
  const auto own = Column::PatchPlace::within(x.own, y.own);
  wait_for_previous_pass();
  if (!Column::kCorners && reads_corners(scheme, pass.in[0], job.source[0])) return;
  const auto seams = [&] {
    if constexpr (Column::kShape.sheets) {
      return Sheets<T, Column::kLanes, Column::kWide, Column::kTall, kSlots * Column::kStages>(
          shared_memory(), scheme.ends(0), scheme.ends(1), pass.in[0]);
    } else {
      return Seams<T, Column::kLanes, Column::kWide, Column::kTall, kRadius, kSlots * Column::kStages>(
          shared_memory(), scheme.ends(1), pass.in[0]);
    }
  }();
  PlaneMover<Scheme, Column, Chunks> mover(shared_memory() + seams.bytes(), job, pass, x, y, z);
  Pipeline<Cells, Sources, kRadius, Column::kStages> pipeline(
      z, pass.steps, {Cells::of(pass.in[0]), Sources::of(job.source[0])});
  using Wide = WideRow<T, Column::kWide, Column::kLanes, kRadius>;
  // Sheets are bound by their loads, so the cells beside the middle plane's rows are kept for the next turn.
  Wide kept[Column::kStages][Column::kTall];
  if constexpr (Column::kShape.sheets) fill(kept, Wide(Row<T, Column::kWide + 2>::of(pass.in[0])));
  const int reach = pass.steps * kRadius;
  __syncthreads();

  // Feeds one plane to the pipeline. `phase` is the same as `index`, modulo kSlots.
  const auto turn = [&]<bool kPlain>(int index, unsigned phase) {
    mover.advance();
    if (!kPlain) mover.refill();
    if constexpr (Column::kShape.rereads) pipeline.remind(mover.oldest().cells);
    const auto newest = mover.newest();

    const auto step = [&](bool /*plain*/, int stage, int plane, const auto& window, const Sources& held) {
      const Sources& source = Column::kSourceLag > 0 ? newest.source : held;
      const auto slot = [&](int dz) { return stage * kSlots + (phase + kSlots - 1 + dz) % kSlots; };
      Border<T, Column::kWide, kRadius> borders[3];
      if constexpr (Column::kCorners) {
        // Near an edge, the pipeline may have changed planes that were shared in earlier turns.
#pragma unroll
        for (int dz = kPlain ? 1 : -1; dz <= 1; ++dz) seams.share(slot(dz), window[1 + dz]);
        __syncthreads();
        if constexpr (!Column::kShape.sheets) {
#pragma unroll
          for (int dz = -1; dz <= 1; ++dz) borders[1 + dz] = seams.border(slot(dz));
        }
      } else {
        borders[1] = seams.border(slot(0));
        seams.share(slot(1), window[kRadius + 1]);
        if (stage == Column::kShape.barrier_stage) __syncthreads();
      }
      if (kPlain && stage == Column::kShape.fetch_stage) mover.refill();
      const auto row_at = [&](int dz, int j) { return borders[1 + dz].row(window[kRadius + dz], j); };
      const Cells next = next_plane<Column>(scheme, window, source, row_at, [&](int dz, int j) {
        if constexpr (Column::kShape.sheets) {
          Wide row = seams.row(slot(dz), window[1 + dz], j);
          if (0 <= j && j < Column::kTall) {
            if (kPlain && dz == -1) row = {window[0].rows[j], kept[stage][j]};
            if (dz == 0) kept[stage][j] = row;
          }
          return row;
        } else {
          return Wide(row_at(dz, j), scheme.ends(0));
        }
      });
      if (lookout.wants(stage)) {
        const auto chosen = z.own.contains(plane) ? own : 0;
        bool moved = false;
#pragma unroll
        for (int j = 0; j < Column::kTall; ++j) {
          moved |= window[kRadius].rows[j].moves(next.rows[j], chosen >> (j * Column::kWide), lookout);
        }
        lookout.note(stage, moved);
      }
      return next;
    };
    mover.store(pipeline.template feed<kPlain>(index, newest, scheme.ends(2), step).cells,
                index >= z.own.begin + reach);
  };

  // Written out several planes at a time, the pipeline moves by renaming registers, not by copying them.
  const int turns = z.own.end + reach;
#pragma unroll 1
  for (int index = 0; index < turns;) {
    const int plain_end = index + min(pipeline.plain_slices(index), turns - index);
    if (index % kSlots == 0 && index + kUnrolled <= plain_end) {
#pragma unroll 1
      do {
        written_out<kUnrolled>([&](int i) { turn.template operator()<true>(index + i, i); });
        index += kUnrolled;
      } while (index + kUnrolled <= plain_end);
    } else {
      turn.template operator()<false>(index, index);
      ++index;
    }
  }
  __pipeline_wait_prior(0);
}

template <class Scheme, class Watching, bool kCorners, bool kAligned>
__global__ void __launch_bounds__(Column<Scheme, kCorners>::kShape.most_warps* kWarp, 1)
    step_columns(const Job<Scheme> job, const Scheme scheme, const Watching watch) {
  for_each_pass(job, watch, [&](const auto& pass, unsigned block, auto& lookout) {
    walk_column<Column<Scheme, kCorners>, Chunks<Scheme, kAligned>>(job, scheme, pass, block, lookout);
  });
}

}  // namespace breakeven::gpu::tuned_heat
