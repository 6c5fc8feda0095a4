// Large 2-D grids. A block walks down a strip, some hundreds of cells wide, with a pipeline of steps.
//
// One warp's registers hold only a few stages of so wide a row, so the warps form a relay. Each takes a batch
// of rows from shared memory, puts it through its own stages, and leaves it there for the next:
//
//     global -> [slot 0] -> warp 0 -> [slot 1] -> warp 1 -> ... -> [last slot] -> global
//
// A slot has room for two batches, one being written and one being read, so a turn needs only one barrier.
#pragma once

#include "kernels/heat/tuned/pipeline.cuh"
#include "kernels/heat/tuned/row.cuh"

namespace breakeven::gpu::tuned_heat {

// A warp moves a whole row of a strip between global and shared memory, in chunks of a packet to each lane,
// or of a cell to each lane if the rows are not aligned.
template <class T, int kPackets>
class RowMover {
 public:
  __device__ RowMover(const Job<T>& job, const Piece& x) : aligned_(job.aligned) {
    const int cells = aligned_ ? kPacketCells<T> : 1;
    first_ = threadIdx.x % kWarp * cells;
    // An overhang is no longer than a chunk, so only the outer two can wrap.
    column_ = static_cast<int>(x.origin) + first_;
    head_ = job.x.wrapped(column_);
    tail_ = job.x.wrapped(column_ + x.length - kWarp * cells);
#pragma unroll 1
    for (int chunk = 0; chunk * kWarp * cells < x.length; ++chunk) {
      owned_ |= unsigned{x.own.contains(first_ + chunk * kWarp * cells)} << chunk;
    }
  }

  __device__ __forceinline__ void fetch(const T* row, T* to) const {
    aligned_ ? fetch_by<kPacketCells<T>>(row, to + first_) : fetch_by<1>(row, to + first_);
  }

  __device__ __forceinline__ void store(const T* from, T* row) const {
    aligned_ ? store_by<uint4>(from + first_, row + column_) : store_by<T>(from + first_, row + column_);
  }

 private:
  template <int kCells>
  __device__ __forceinline__ void fetch_by(const T* row, T* to) const {
    constexpr int kChunk = kWarp * kCells;
    constexpr int kLast = kWarp * kPackets * kPacketCells<T> - kChunk;
    start_copy<kCells>(row + head_, to);
#pragma unroll
    for (int at = kChunk; at < kLast; at += kChunk) start_copy<kCells>(row + column_ + at, to + at);
    start_copy<kCells>(row + tail_, to + kLast);
  }

  template <class Part>
  __device__ __forceinline__ void store_by(const T* from, T* to) const {
    constexpr int kChunks = kPackets * kBytesPerPacket / sizeof(Part);
    const unsigned owned = unhoisted(owned_);
    Part parts[kChunks];
#pragma unroll
    for (int chunk = 0; chunk < kChunks; ++chunk) parts[chunk] = reinterpret_cast<const Part*>(from)[chunk * kWarp];
#pragma unroll
    for (int chunk = 0; chunk < kChunks; ++chunk) {
      if ((owned >> chunk & 1) != 0) reinterpret_cast<Part*>(to)[chunk * kWarp] = parts[chunk];
    }
  }

  bool aligned_;
  int first_;   // where this lane's first chunk is in the strip,
  int column_;  // and in the grid's row
  int head_;    // its outer chunks, after wrapping
  int tail_;
  unsigned owned_ = 0;  // a bit for each chunk
};

template <class T, class Rule, class Edges, class Shape>
__global__ void __launch_bounds__(Shape::kValue.most_warps* kWarp, Shape::kValue.blocks_per_sm)
    step_strips(const Job<T> job, const Rule rule, const Edges edges) {
  constexpr StripShape kShape = Shape::kValue;
  constexpr int kWide = kShape.packets * kPacketCells<T>;
  constexpr int kBatch = kShape.batch;
  constexpr int kSource = kGrids<T, Rule, 2> - 1;  // without a source, the grid stands in for it
  using Cells = Row<T, kWide>;
  using Wide = WideRow<T, kWide, kWarp>;
  using Slot = T[2][kBatch][kSource + 1][kWarp * kWide];

  Slot* const slots = shared_memory<Slot>();
  const int warps = blockDim.x / kWarp;
  // The shuffle shows the compiler that a warp's lanes take the same branches.
  const int warp = __shfl_sync(kAllLanes, threadIdx.x / kWarp, 0);
  const Piece y = job.y_piece();
  const RowMover<T, kShape.packets> mover(job, job.x_piece());
  const auto start_of = [&](int row) { return std::int64_t{row} * static_cast<int>(job.x.cells); };

  // The first warps fetch a batch, a row each, and the last warps store one.
  const auto fetch = [&](int batch) {
#pragma unroll 1
    for (int i = warp; i < kBatch; i += warps) {
      const int row = job.y.wrapped(static_cast<int>(y.origin) + min(batch * kBatch + i, y.length - 1));
      mover.fetch(job.in + start_of(row), slots[0][batch & 1][i][0]);
      if constexpr (kSource > 0) mover.fetch(job.source + start_of(row), slots[0][batch & 1][i][kSource]);
    }
    __pipeline_commit();
  };
  const auto store = [&](int batch) {
#pragma unroll 1
    for (int i = warps - 1 - warp; i < kBatch; i += warps) {
      const int row = batch * kBatch + i - job.steps;
      if (y.own.contains(row)) mover.store(slots[warps][batch & 1][i][0], job.out + start_of(static_cast<int>(y.origin) + row));
    }
  };
  const auto begin_turn = [&](int turn) {
    __pipeline_wait_prior(0);
    __barrier_sync(0);  // unlike __syncthreads(), it lets warps meet from different loops
    __syncwarp();
    fetch(turn + 1);
    store(turn - warps);
  };

  fetch(0);
  const int lag = min(warp * kShape.stages, job.steps);  // the steps that earlier warps take
  Pipeline<Cells, kShape.stages> pipeline(y, min(job.steps - lag, kShape.stages),
                                          {Cells::of(job.in[0]), Cells::of(job.source[0])});
  const auto step = [&](int /*stage*/, const Cells& north, const Slices<Cells>& centre, const Cells& south) {
    return next_row(Wide(north, edges), Wide(centre.cells, edges), Wide(south, edges), centre.source, rule);
  };
  const auto relay = [&]<bool kPlain>(int batch, int i) {
    const int first = threadIdx.x % kWarp * kWide;
    const auto& from = slots[warp][batch & 1][i];
    auto& to = slots[warp + 1][batch & 1][i];
    const Slices<Cells> row = pipeline.template feed<kPlain>(
        batch * kBatch + i - threadIdx.x / kWarp * kShape.stages,
        {Cells::load(from[0] + first), Cells::load(from[kSource] + first)}, edges, step);
    row.cells.store(to[0] + first);
    if constexpr (kSource > 0) row.source.store(to[kSource] + first);
  };

  // The first rows that reach a later warp are already spoilt, so it skips them.
  const Interval batches{(lag + max(y.own.begin - job.steps + lag, 0)) / kBatch,
                         (y.own.end + job.steps + kBatch - 1) / kBatch};
#pragma unroll 1
  for (int batch = -warp; batch + warp < batches.end + warps;) {
    const int plain_end = min(batch + pipeline.plain_slices(batch * kBatch - lag) / kBatch, batches.end);
    if (batch >= batches.begin && batch < plain_end) {
#pragma unroll 1
      do {
        begin_turn(batch + warp);
        // Written out several rows at a time, the pipeline moves by renaming registers, not by copying them.
#pragma unroll kShape.unroll
        for (int i = 0; i < kBatch; ++i) relay.template operator()<true>(batch, i);
      } while (++batch < plain_end);
    } else {
      begin_turn(batch + warp);
#pragma unroll 1
      for (int i = 0; i < (batches.contains(batch) ? kBatch : 0); ++i) relay.template operator()<false>(batch, i);
      ++batch;
    }
  }
  __pipeline_wait_prior(0);
}

}  // namespace breakeven::gpu::tuned_heat
