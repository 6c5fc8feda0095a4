// Large 2-D grids. A block walks down a strip, some hundreds of cells wide, with a pipeline of steps.
//
// One warp's registers hold only a few stages of so wide a row, so the warps form a relay. In each turn a warp
// takes a batch of rows from shared memory, puts it through its own stages, and leaves it there for the next.
// The batches lie in a ring, and each goes through these turns:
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
      job.aligned ? fetch<kPacketCells<T>>() : fetch<1>();
      move_down();
    }
  }

  // Stores the row that the last warp has just finished, and starts to fetch another into its place.
  __device__ __forceinline__ void move() const { job_.aligned ? move_by<uint4>() : move_by<T>(); }

  // Works out the next turn's addresses. That is apart from move(), so that the rule's arithmetic overlaps it.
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

  template <int kCells>
  __device__ __forceinline__ void fetch() const {
    constexpr int kChunk = kWarp * kCells;
    constexpr int kLast = Ring::kStrip - kChunk;
    const auto copy_row = [&](const T* from, T* to) {
      start_copy<kCells>(from + head_, to);
#pragma unroll
      for (int at = kChunk; at < kLast; at += kChunk) start_copy<kCells>(from + at, to + at);
      start_copy<kCells>(from + tail_, to + kLast);
    };
    T* const to = in_ring_ + place_;
    copy_row(in_, to);
    if constexpr (Ring::kToSource > 0) copy_row(job_.source + (in_ - job_.in), to + Ring::kToSource);
    __pipeline_commit();
  }

  template <class Chunk>
  __device__ __forceinline__ void move_by() const {
    constexpr int kChunks = Ring::kStrip / kWarp * sizeof(T) / sizeof(Chunk);
    const auto* const from = reinterpret_cast<const Chunk*>(in_ring_ + place_);
    Chunk chunks[kChunks];
#pragma unroll
    for (int i = 0; i < kChunks; ++i) chunks[i] = from[i * kWarp];
    fetch<sizeof(Chunk) / sizeof(T)>();
#pragma unroll
    for (int i = 0; i < kChunks; ++i) {
      if ((to_store_ >> i & 1) != 0) reinterpret_cast<Chunk*>(out_)[i * kWarp] = chunks[i];
    }
  }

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
  unsigned to_store_;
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

  // The shuffle shows the compiler that a warp's lanes take the same branches.
  const int warp = __shfl_sync(kAllLanes, threadIdx.x / kWarp, 0);
  const Piece y = job.y_piece();
  RowMover<Ring> mover(job, job.x_piece(), y);
  int place = Ring::kBatch * (Ring::kBatches - 1 - warp);  // of this warp's batch
  const auto begin_turn = [&] {
    __pipeline_wait_prior(Ring::kAhead - 1);
    __barrier_sync(0);  // unlike __syncthreads(), it lets warps meet from different loops
    mover.move();
    __syncwarp();
    mover.move_down();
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
    const Slices<Cells> row = pipeline.template feed<kPlain>(
        batch * kRows + i - threadIdx.x / kWarp * kShape.stages,
        {Cells::load(at), Cells::load(at + Ring::kToSource)}, edges, step);
    row.cells.store(at);
    if constexpr (Ring::kToSource > 0) row.source.store(at + Ring::kToSource);
  };

  // The first rows that reach a later warp are already spoilt, so it skips them.
  const Interval batches{(lag + max(y.own.begin - job.steps + lag, 0)) / kRows,
                         (y.own.end + job.steps + kRows - 1) / kRows};
#pragma unroll 1
  for (int batch = -warp; batch + warp < batches.end + kShape.warps;) {
    const int plain_end = min(batch + pipeline.plain_slices(batch * kRows - lag) / kRows, batches.end);
    if (batch >= batches.begin && batch < plain_end) {
#pragma unroll 1
      do {
        begin_turn();
        // Written out several rows at a time, the pipeline moves by renaming registers, not by copying them.
#pragma unroll kShape.unroll
        for (int i = 0; i < kRows; ++i) relay.template operator()<true>(batch, i);
      } while (++batch < plain_end);
    } else {
      begin_turn();
#pragma unroll 1
      for (int i = 0; i < (batches.contains(batch) ? kRows : 0); ++i) relay.template operator()<false>(batch, i);
      ++batch;
    }
  }
  __pipeline_wait_prior(0);
}

}  // namespace breakeven::gpu::tuned_heat
