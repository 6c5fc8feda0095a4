// Large 3-D grids. A block walks up a column, some tens of cells each way, with a pipeline of steps whose
// planes fill its registers.
//
// A stage shares the seams of a plane when it is fed that plane, and needs its neighbours' only a turn later,
// when the plane has become the middle one. So one barrier, anywhere in the turn, serves all the stages.
#pragma once

#include "kernels/heat/tuned/patch.cuh"
#include "kernels/heat/tuned/pipeline.cuh"

namespace breakeven::gpu::tuned_heat {

// The planes of a column, in shared memory: three for the pipeline's first stage, and the rest on their way
// from global memory. Each thread fetches its own patch, so it waits for no other.
template <class T, int kLanes, int kTall, int kPlanes, int kGridCount>
class PlaneRing {
 public:
  using Cells = Patch<T, kPacketCells<T>, kTall>;
  using PatchPlace = Place<T, kLanes, kPacketCells<T>, kTall>;

  // It starts two planes early, with cells that reach no result. After its last plane it repeats that one.
  __device__ PlaneRing(T* shared, const Job<T>& job, const Piece& z, const PatchPlace& place)
      : job_(job),
        place_(place),
        own_(pinned_shared(shared + threadIdx.x / kWarp * kPlanes * kSlotCells +
                           threadIdx.x % kWarp * kPacketCells<T>)),
        plane_(job.z.wrapped(z.origin) * job.plane_cells),
        planes_left_(z.length) {
#pragma unroll 1
    for (int slot = 0; slot < kPlanes - 1; ++slot) {
      with_widest_moves(job, [&]<int kCells>() { fetch<kCells>(slot * kSlotCells); });
      if (slot >= 2) move_up();
    }
  }

  // Starts to fetch a plane in place of the oldest, which is one that advance() has dropped.
  template <int kCells>
  __device__ __forceinline__ void refill() {
    fetch<kCells>(free_);
    move_up();
  }

  // Waits for the next plane.
  __device__ __forceinline__ void advance() {
    free_ = slots_[0];
    slots_[0] = slots_[1];
    slots_[1] = slots_[2];
    slots_[2] = slots_[2] == (kPlanes - 1) * kSlotCells ? 0 : slots_[2] + kSlotCells;
    __pipeline_wait_prior(kPlanes - 4);
  }

  // The newest plane is 2, and the two before it are 1 and 0.
  __device__ __forceinline__ Slices<Cells> operator[](int which) const {
    Slices<Cells> plane;
#pragma unroll
    for (int j = 0; j < kTall; ++j) {
      plane.cells.rows[j].load_packet(0, row(slots_[which], 0, j));
      plane.source.rows[j].load_packet(0, row(slots_[which], kGridCount - 1, j));
    }
    return plane;
  }

 private:
  static constexpr int kRowCells = kWarp * kPacketCells<T>;
  static constexpr int kSlotCells = kGridCount * kTall * kRowCells;

  __device__ T* row(int slot, int grid, int j) const { return own_ + slot + (grid * kTall + j) * kRowCells; }

  template <int kCells>
  __device__ __forceinline__ void fetch(int slot) const {
#pragma unroll
    for (int grid = 0; grid < kGridCount; ++grid) {
      place_.for_each_row((grid == 0 ? job_.in : job_.source) + (plane_ + place_.offset()),
                          [&](int j, const T* from) {
#pragma unroll
                            for (int i = 0; i < kPacketCells<T>; i += kCells)
                              start_copy<kCells>(from + i, row(slot, grid, j) + i);
                          });
    }
    __pipeline_commit();
  }

  __device__ __forceinline__ void move_up() {
    if (--planes_left_ > 0) plane_ += job_.plane_cells;
    if (plane_ == job_.cells) plane_ = 0;
  }

  const Job<T>& job_;
  const PatchPlace& place_;
  T* own_;
  std::int64_t plane_;  // where the next plane to fetch starts in the grid
  int planes_left_;
  int free_ = 0;
  int slots_[3] = {(kPlanes - 1) * kSlotCells, 0, kSlotCells};
};

template <class T, class Rule, class Edges, class Shape>
__global__ void __launch_bounds__(Shape::kValue.most_warps* kWarp, 1)
    step_columns(const Job<T> job, const Rule rule, const Edges edges) {
  constexpr ColumnShape kShape = Shape::kValue;
  constexpr int kLanes = kShape.lanes;
  constexpr int kWide = kPacketCells<T>;
  constexpr int kTall = kShape.tall;
  constexpr int kStages = kShape.stages;
  static_assert(kShape.barrier_stage < kStages && kShape.fetch_stage < kStages);
  using Cells = Patch<T, kWide, kTall>;

  const Piece x = job.x_piece();
  const Piece y = job.y_piece();
  const Piece z = job.z_piece();
  const Place<T, kLanes, kWide, kTall> place(job, x, y);
  const auto own = place.within(x.own, y.own);
  wait_for_previous_pass();
  const Seams<T, kLanes, kWide, 2 * kStages> seams(shared_memory<T>(), edges, job.in[0]);
  PlaneRing<T, kLanes, kTall, kShape.ring, kGrids<T, Rule, 3>> ring(
      shared_memory<T>() + blockDim.x * seams.kCellsPerThread, job, z, place);
  Pipeline<Cells, kStages> pipeline(z, job.steps, {Cells::of(job.in[0]), Cells::of(job.source[0])});

  T* out = job.out + (z.origin - job.steps) * job.plane_cells + place.offset();
  __syncthreads();

  // Feeds one plane to the pipeline. moving(move) calls move<kCells>(), as with_widest_moves() does.
  const auto turn = [&]<bool kPlain>(int index, int parity, auto moving) {
    const auto refill = [&]<int kCells>() { ring.template refill<kCells>(); };
    const auto step = [&](int stage, const Cells& below, const Slices<Cells>& middle, const Cells& above) {
      const Row<T, kWide> first_north = seams.north(2 * stage + 1 - parity);
      const Row<T, kWide> last_south = seams.south(2 * stage + 1 - parity);
      seams.share(2 * stage + parity, above.rows[0], above.rows[kTall - 1]);
      if (stage == Shape::kValue.barrier_stage) __syncthreads();
      if (kPlain && stage == Shape::kValue.fetch_stage) moving(refill);
      Cells next;
#pragma unroll
      for (int j = 0; j < kTall; ++j) {
        const Row<T, kWide> north = j > 0 ? middle.cells.rows[j - 1] : first_north;
        const Row<T, kWide> south = j + 1 < kTall ? middle.cells.rows[j + 1] : last_south;
        const WideRow<T, kWide, kLanes> centre(middle.cells.rows[j], edges);
#pragma unroll
        for (int i = 0; i < kWide; ++i) {
          next.rows[j].cells[i] = apply<3>(rule,
                                           {below.rows[j].cells[i], north.cells[i], centre[i - 1], centre[i],
                                            centre[i + 1], south.cells[i], above.rows[j].cells[i]},
                                           middle.source.rows[j].cells[i]);
        }
      }
      return next;
    };

    ring.advance();
    if (!kPlain) moving(refill);
    if (Shape::kValue.rereads) pipeline.remind(ring[0].cells);
    const Cells done = pipeline.template feed<kPlain>(index, ring[2], edges, step).cells;
    const auto finished = index >= z.own.begin + job.steps ? own : 0;
    moving([&]<int kCells>() { place.template store<kCells>(done, finished, out); });
    out += job.plane_cells;
  };

  // A turn with no branch in it lets the compiler overlap the moving with the arithmetic.
  const auto in_packets = [](auto move) { move.template operator()<kPacketCells<T>>(); };
  const auto in_cells = [](auto move) { move.template operator()<1>(); };
  const auto either_way = [&](auto move) { with_widest_moves(job, move); };

  // Written out several planes at a time, the pipeline moves by renaming registers, not by copying them.
  constexpr int kUnrolled = 4;
  const int turns = z.own.end + job.steps;
#pragma unroll 1
  for (int index = 0; index < turns;) {
    const int plain_end = index + min(pipeline.plain_slices(index), turns - index);
    if (job.aligned && index % 2 == 0 && index + kUnrolled <= plain_end) {
#pragma unroll 1
      do {
#pragma unroll
        for (int i = 0; i < kUnrolled; ++i) turn.template operator()<true>(index++, i % 2, in_packets);
      } while (index + kUnrolled <= plain_end);
    } else if (!job.aligned && index < plain_end) {
#pragma unroll 1
      for (; index < plain_end; ++index) turn.template operator()<true>(index, index % 2, in_cells);
    } else {
      turn.template operator()<false>(index, index % 2, either_way);
      ++index;
    }
  }
  __pipeline_wait_prior(0);
}

}  // namespace breakeven::gpu::tuned_heat
