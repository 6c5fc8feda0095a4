// Large 2-D grids. A block walks down a strip, some hundreds of cells wide, with a pipeline of steps.
//
// One warp's registers hold only a few stages of so wide a row, so the warps form a relay. In each turn a
// warp takes a batch of rows from shared memory, puts it through its own stages, and leaves it there for the
// next. The batches lie in a ring, and each goes through these turns:
//
//     fetched -> warp 0 -> warp 1 -> ... -> the last warp -> stored, and its place given to a new batch
//
// A batch has as many rows as the block has warps, so that each warp fetches one row a turn and stores one.
#pragma once

#include "kernels/heat/tuned/pipeline.cuh"
#include "kernels/heat/tuned/row.cuh"

namespace breakeven::gpu::tuned_heat {

// The layout of the ring, in cells. A row of the source, if there is one, follows each row of the grid.
template <class T, int kPackets, int kWarpCount, int kBatchCount, int kGridCount>
struct BatchRing {
  using Cell = T;
  static constexpr int kWarps = kWarpCount;
  static constexpr int kBatches = kBatchCount;
  static constexpr int kAhead = kBatches - kWarps;  // the batches on their way from global memory
  static constexpr int kStrip = kWarp * kPackets * kPacketCells<T>;
  static constexpr int kToSource = (kGridCount - 1) * kStrip;
  static constexpr int kRow = kGridCount * kStrip;
  static constexpr int kBatch = kWarps * kRow;

  __device__ static int after(int place) { return place == (kBatches - 1) * kBatch ? 0 : place + kBatch; }
};

// Moves a warp's row of each batch from global memory to the ring, and back. A row goes
// in chunks of a packet to each lane, or of a cell to each lane if the rows are not aligned.
template <class Ring>
class RowMover {
  using T = typename Ring::Cell;

 public:
  // It starts to fetch the first batches.
  __device__ RowMover(const Job<T>& job, const Piece& x, const Piece& y) : job_(job), y_(y) {
    const int cells = job.aligned ? kPacketCells<T> : 1;
    const int first = threadIdx.x % kWarp * cells;
    const int column = static_cast<int>(x.origin) + first;
#pragma unroll 1
    for (int chunk = 0; chunk * kWarp * cells < x.length; ++chunk) {
      owned_ |= unsigned{x.own.contains(first + chunk * kWarp * cells)} << chunk;
    }
    // An overhang is no longer than a chunk, so only the outer two can wrap.
    head_ = pinned(job.x.wrapped(column) - column);
    tail_ = pinned(job.x.wrapped(column + x.length - kWarp * cells) - column);
    row_ = threadIdx.x / kWarp;
    in_ring_ = pinned_shared(shared_memory<T>() + row_ * Ring::kRow + first);
    in_first_row_ = pinned_global(job.in + column);
    out_ = job.out + (y.origin + row_to_store()) * job.x.cells + column;
    in_ = row_to_fetch();
#pragma unroll 1
    for (int batch = 0; batch < Ring::kAhead; ++batch) {
      move_row();
      move_down();
    }
  }

  // Stores the row that the last warp has just finished, and starts to fetch another into its place.
  __device__ __forceinline__ void move_row() const {
    with_widest_moves(job_, [this]<int kCells>() { move_part<kCells>(0, 1); });
  }

  // Does one of several parts of that, in chunks of kCells.
  template <int kCells>
  __device__ __forceinline__ void move_part(int part, int parts) const {
    using Chunk = std::conditional_t<kCells == 1, T, uint4>;
    constexpr int kChunks = Ring::kStrip / kWarp / kCells;
#pragma unroll
    for (int i = 0; i < kChunks; ++i) {
      if (i * parts / kChunks != part) continue;
      const int at = i * kWarp * kCells;
      T* const in_ring = in_ring_ + place_ + at;
      const Chunk finished = *reinterpret_cast<const Chunk*>(in_ring);
      const T* const from = in_ + (i == 0 ? head_ : (i + 1 == kChunks ? tail_ : at));
      start_copy<kCells>(from, in_ring);
      if constexpr (Ring::kToSource > 0)
        start_copy<kCells>(job_.source + (from - job_.in), in_ring + Ring::kToSource);
      if ((to_store_ >> i & 1) != 0) *reinterpret_cast<Chunk*>(out_ + at) = finished;
    }
    if (part + 1 == parts) __pipeline_commit();
  }

  // Goes on to the next batch.
  __device__ __forceinline__ void move_down() {
    row_ += Ring::kWarps;
    place_ = Ring::after(place_);
    in_ = row_to_fetch();
    out_ += Ring::kWarps * job_.x.cells;
    to_store_ = y_.own.contains(row_to_store()) ? owned_ : 0;
  }

 private:
  // After the piece's last row, that one is repeated.
  __device__ const T* row_to_fetch() const {
    const int row = job_.y.wrapped(static_cast<int>(y_.origin) + min(row_, y_.length - 1));
    return in_first_row_ + std::int64_t{row} * static_cast<int>(job_.x.cells);
  }

  // A row goes once round the ring, and falls a row behind with each step.
  __device__ int row_to_store() const { return row_ - Ring::kBatches * Ring::kWarps - job_.steps; }

  const Job<T>& job_;
  const Piece& y_;
  int row_;  // of the piece; the next to be fetched
  int place_ = 0;
  // These point at the lane's first chunk of a row.
  T* in_ring_;
  const T* in_first_row_;
  const T* in_;
  T* out_;
  // From there to its outer chunks, after wrapping.
  int head_;
  int tail_;
  // A bit for each chunk.
  unsigned owned_ = 0;
  unsigned to_store_ = 0;
};

template <class T, class Rule, class Edges, class Shape>
__global__ void __launch_bounds__(Shape::kValue.warps* kWarp, Shape::kValue.blocks_per_sm)
    step_strips(const Job<T> job, const Rule rule, const Edges edges) {
  constexpr StripShape kShape = Shape::kValue;
  constexpr int kWide = kShape.packets * kPacketCells<T>;
  constexpr int kRows = kShape.warps;  // in a batch
  using Cells = Row<T, kWide>;
  using Wide = WideRow<T, kWide, kWarp>;
  using Ring = BatchRing<T, kShape.packets, kShape.warps, kShape.batches, kGrids<T, Rule, 2>>;

  // This warp's place in the relay. The shuffle shows the compiler that its lanes take the same branches.
  const int position =
      kShape.mirrored && 2 * blockIdx.x >= gridDim.x ? kRows - 1 - threadIdx.x / kWarp : threadIdx.x / kWarp;
  const int warp = __shfl_sync(kAllLanes, position, 0);
  const Piece y = job.y_piece();
  const Piece x = job.x_piece();
  wait_for_previous_pass();
  RowMover<Ring> mover(job, x, y);
  int place = Ring::kBatch * (Ring::kBatches - 1 - warp);  // of this warp's batch
  const auto begin_turn = [&] {
    __pipeline_wait_prior(Ring::kAhead - 1);
    __barrier_sync(0);  // unlike __syncthreads(), it lets warps meet from different loops
    __syncwarp();
    place = Ring::after(place);
  };

  const int lag = min(warp * kShape.stages, job.steps);  // the steps that earlier warps take
  Pipeline<Cells, kShape.stages> pipeline(y, min(job.steps - lag, kShape.stages),
                                          {Cells::of(job.in[0]), Cells::of(job.source[0])});
  const auto step = [&](int /*stage*/, const Cells& north, const Slices<Cells>& centre, const Cells& south) {
    return next_row(Wide(north, edges), Wide(centre.cells, edges), Wide(south, edges), centre.source, rule);
  };
  T* const ring = pinned_shared(shared_memory<T>() + threadIdx.x % kWarp * kWide);
  const auto relay = [&]<bool kPlain>(int batch, int i) {
    T* const at = ring + place + i * Ring::kRow;
    const Slices<Cells> row =
        pipeline.template feed<kPlain>(batch * kRows + i - position * kShape.stages,
                                       {Cells::load(at), Cells::load(at + Ring::kToSource)}, edges, step);
    row.cells.store(at);
    if constexpr (Ring::kToSource > 0) row.source.store(at + Ring::kToSource);
  };

  // The first rows that reach a later warp are already spoilt, so it skips them. With no steps, it skips all.
  const Interval batches{(lag + max(y.own.begin - job.steps + lag, 0)) / kRows,
                         (y.own.end + job.steps + kRows - 1) / kRows};
  int batch = -warp;

  // All warps reach the same point at about the same time. If they moved whole rows there, their shuffles
  // would queue behind that, with no arithmetic left to do. So the moving is spread through the turn.
  const auto plain_turns = [&]<int kChunkCells>(int end) {
#pragma unroll 1
    do {
      begin_turn();
      // Written out several rows at a time, the pipeline moves by renaming registers, not by copying them.
#pragma unroll
      for (int i = 0; i < kRows; ++i) {
        relay.template operator()<true>(batch, i);
        if (i + 1 < kRows) mover.template move_part<kChunkCells>(i, kRows - 1);
      }
      mover.move_down();
    } while (++batch < end);
  };
#pragma unroll 1
  while (batch + warp < batches.end + kShape.warps) {
    const int plain_end = min(batch + pipeline.plain_slices(batch * kRows - lag) / kRows, batches.end);
    if (batch >= batches.begin && batch < plain_end) {
      with_widest_moves(job, [&]<int kCells>() { plain_turns.template operator()<kCells>(plain_end); });
    } else {
      begin_turn();
      mover.move_row();
      mover.move_down();
      const int rows = batches.contains(batch) && lag < job.steps ? kRows : 0;
#pragma unroll 1
      for (int i = 0; i < rows; ++i) relay.template operator()<false>(batch, i);
      ++batch;
    }
  }
  __pipeline_wait_prior(0);
}

}  // namespace breakeven::gpu::tuned_heat
