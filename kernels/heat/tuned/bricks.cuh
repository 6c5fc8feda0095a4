// 3-D grids that fit on the chip. In three dimensions a halo for several steps is as large as the cells that
// it surrounds. So a block keeps only its own brick in shared memory, twice, with a layer of ghost cells
// around it, and gets new ghosts from its neighbours in every step.
//
// They come as letters (letters.cuh), by routes that are worked out once (routes.cuh). The letters take about
// as long as the arithmetic. To send them early, a block would have to work out its faces twice, which costs
// more than it saves.
//
// Every wait ends, since the launch is cooperative and a block sends before it receives. Two sets of letters
// take turns: a block sends those of step s + 2 only after its neighbours' of step s + 1 have come, which
// they sent after reading those of step s.
#pragma once

#include "kernels/heat/tuned/passes.cuh"
#include "kernels/heat/tuned/routes.cuh"
#include "kernels/heat/tuned/row.cuh"
#include "kernels/heat/tuned/spots.cuh"

namespace breakeven::gpu::tuned_heat {

// A block's brick. Its tables say once where each thing is, so that a step does no arithmetic on shapes.
template <class Scheme>
class Brick {
  using T = typename Scheme::Cell;
  using Source = typename Scheme::Source;

 public:
  __device__ __forceinline__ Brick(const Job<Scheme>& job, const Scheme& scheme)
      : job_(job),
        scheme_(scheme),
        layout_(job.x.span, job.y.span, job.z.span, kRadius, Scheme::kSize.corners, kWide, kDeep),
        pieces_{job.x_piece(blockIdx.x), job.y_piece(blockIdx.x), job.z_piece(blockIdx.x)},
        now_(shared_memory<T>()),
        next_(now_ + layout_.cells),
        source_(reinterpret_cast<Source*>(Scheme::kReadsSource ? next_ + layout_.cells : next_)),
        routes_(reinterpret_cast<Route*>(source_ + layout_.cells)),
        stacks_(reinterpret_cast<Stack*>(routes_ + layout_.parcels)) {
    list_stacks();
#pragma unroll 1
    for (int parcel = threadIdx.x; parcel < layout_.parcels; parcel += kThreads)
      routes_[parcel] = route_of(parcel, job, scheme, layout_);
    if (threadIdx.x < layout_.parcels) first_route_ = routes_[threadIdx.x];
  }

  // Fills both copies. The places that are neither cells nor ghosts get some cell, so that the rule never
  // sees arbitrary bits.
  __device__ __forceinline__ void load(const T* grid) const {
    using Cells = Chunks<Scheme, false>;
#pragma unroll 1
    for (int at = threadIdx.x; at < layout_.cells; at += blockDim.x) {
      const int k = at / layout_.plane;
      const int j = (at - k * layout_.plane) / layout_.pitch;
      const Spot x = spot(0, at - k * layout_.plane - j * layout_.pitch - kRadius);
      const Spot y = spot(1, j - kRadius);
      const Spot z = spot(2, k - kRadius);
      const int index = in_grid(x.index, y.index, z.index);
      next_[at] =
          x.or_fixed(y.or_fixed(z.or_fixed(grid[0], scheme_.ends(2)), scheme_.ends(1)), scheme_.ends(0));
      if (x.fixed() || y.fixed() || z.fixed()) {
        now_[at] = next_[at];
      } else {
        Cells::start_copy(grid + index, now_ + at);
      }
      if constexpr (Scheme::kReadsSource) Cells::start_copy(job_.source + index, source_ + at);
    }
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
  }

  __device__ __forceinline__ void store(T* grid) const {
    const int columns = pieces_[0].length;
    const int rows = pieces_[1].length;
#pragma unroll 1
    for (int cell = threadIdx.x; cell < columns * rows * pieces_[2].length; cell += kThreads) {
      const int x = cell % columns;
      const int y = cell / columns % rows;
      const int z = cell / columns / rows;
      grid[in_grid(origin(0) + x, origin(1) + y, origin(2) + z)] = now_[in_brick(x, y, z)];
    }
  }

  // Returns whether one of this thread's cells has moved, if the lookout is `looking`.
  template <class Lookout>
  __device__ __forceinline__ bool step(const Lookout& lookout, bool looking) {
    ++steps_;
    Letter* const mail = reinterpret_cast<Letter*>(job_.mail) + steps_ % 2 * gridDim.x * inbox_letters();
    const bool moved = step_stacks(lookout, looking);
    __syncthreads();
    send(mail);
    receive(mail + blockIdx.x * inbox_letters());
    __syncthreads();
    T* const old = now_;
    now_ = next_;
    next_ = old;
    return moved;
  }

 private:
  static constexpr int kRadius = Scheme::kRadius;
  static constexpr int kThreads = Scheme::kShapes.brick.threads;
  static constexpr int kWide = Scheme::kShapes.brick.wide;
  static constexpr int kDeep = Scheme::kShapes.brick.deep;

  struct alignas(4) Stack {
    std::uint16_t first;
    std::uint16_t cells;  // a bit for each that belongs to the brick
  };

  __device__ __forceinline__ const Axis& axis_of(int axis) const {
    return axis == 0 ? job_.x : (axis == 1 ? job_.y : job_.z);
  }
  __device__ __forceinline__ int origin(int axis) const { return static_cast<int>(pieces_[axis].origin); }
  __device__ __forceinline__ Spot spot(int axis, int place) const {
    return {scheme_.ends(axis), origin(axis) + place, static_cast<int>(axis_of(axis).cells)};
  }
  __device__ int in_grid(int x, int y, int z) const {
    return (z * static_cast<int>(job_.y.cells) + y) * static_cast<int>(job_.x.cells) + x;
  }
  __device__ int in_brick(int x, int y, int z) const {
    return (z + kRadius) * layout_.plane + (y + kRadius) * layout_.pitch + x + kRadius;
  }
  __device__ int inbox_letters() const { return Parcel<T>::kLetters * layout_.parcels; }

  __device__ __forceinline__ void list_stacks() const {
#pragma unroll 1
    for (int number = threadIdx.x; number < layout_.stacks; number += kThreads) {
      const int y = number % layout_.rows;
      const int z = number / layout_.rows % layout_.layers * kDeep;
      const int x = number / layout_.rows / layout_.layers * kWide;
      unsigned cells = 0;
#pragma unroll
      for (int i = 0; i < kDeep * kWide; ++i) {
        cells |= unsigned{x + i % kWide < pieces_[0].length && z + i / kWide < pieces_[2].length} << i;
      }
      stacks_[number] = {static_cast<std::uint16_t>(in_brick(x, y, z)),
                         static_cast<std::uint16_t>(y < pieces_[1].length ? cells : 0)};
    }
  }

  // The next value of the cell that is so many planes `up` and so many cells `along` from a place.
  __device__ __forceinline__ T stepped(int at, int up, int along) const {
    const T* const cell = now_ + at;
    const auto read = [&](int dz, int dy, int dx) {
      return (cell + ((up + dz) * layout_.plane + dy * layout_.pitch))[along + dx];
    };
    return scheme_.apply(read, source_[at + up * layout_.plane + along]);
  }

  template <class Lookout>
  __device__ __forceinline__ bool step_stacks(const Lookout& lookout, bool looking) const {
    bool moved = false;
#pragma unroll 1
    for (int number = threadIdx.x; number < layout_.stacks; number += kThreads) {
      const Stack stack = stacks_[number];
      if (stack.cells == 0) continue;
      // Every load comes before the first store, so the compiler loads each cell once.
      T cells[kDeep * kWide];
#pragma unroll
      for (int i = 0; i < kDeep * kWide; ++i) cells[i] = stepped(stack.first, i / kWide, i % kWide);
#pragma unroll
      for (int i = 0; i < kDeep * kWide; ++i) {
        if ((stack.cells >> i & 1) == 0) continue;
        const int at = stack.first + i / kWide * layout_.plane + i % kWide;
        next_[at] = cells[i];
        if (looking) moved |= lookout.moves(now_[at], cells[i]);
      }
    }
    return moved;
  }

  __device__ __forceinline__ void unpack(const Parcel<T>& parcel, const Route& route) const {
#pragma unroll
    for (int i = 0; i < kParcelCells; ++i) {
      if (route.ghosts[i] != Route::kNowhere) next_[route.ghosts[i]] = parcel.cell(i);
    }
  }

  __device__ __forceinline__ void send(Letter* mail) const {
    Route route = first_route_;
#pragma unroll 1
    for (int number = threadIdx.x; number < layout_.parcels;) {
      Parcel<T> parcel;
#pragma unroll
      for (int i = 0; i < kParcelCells; ++i) parcel.put(i, next_[route.faces[i]]);
      if (route.travels != 0) {
        parcel.send(mail + route.address, layout_.parcels, steps_);
      } else {
        unpack(parcel, route);
      }
      number += kThreads;
      if (number < layout_.parcels) route = routes_[number];
    }
  }

  // A thread asks for one parcel before it waits for the one before, since each takes long to come.
  __device__ __forceinline__ void receive(const Letter* inbox) const {
    Route route = first_route_;
    Parcel<T> parcel{};
    if (route.travels != 0) parcel.fetch(inbox + threadIdx.x, layout_.parcels);
#pragma unroll 1
    for (int number = threadIdx.x; number < layout_.parcels; number += kThreads) {
      Route next_route{};
      Parcel<T> next{};
      if (number + kThreads < layout_.parcels) {
        next_route = routes_[number + kThreads];
        if (next_route.travels != 0) next.fetch(inbox + number + kThreads, layout_.parcels);
      }
      if (route.travels != 0) {
        while (!parcel.is_of(steps_)) parcel.fetch(inbox + number, layout_.parcels);
        unpack(parcel, route);
      }
      route = next_route;
      parcel = next;
    }
  }

  const Job<Scheme>& job_;
  const Scheme& scheme_;
  const BrickLayout layout_;
  const Piece pieces_[3];
  T* now_;
  T* next_;
  Source* source_;
  Route* routes_;
  Stack* stacks_;
  Route first_route_{};  // the thread's, since the neighbours are waiting for it
  unsigned steps_ = 0;   // the mail starts as zeros
};

template <class Scheme, class Watching>
__global__ void __launch_bounds__(Scheme::kShapes.brick.threads, 1)
    step_bricks(const Job<Scheme> job, const Scheme scheme, const Watching watch) {
  Brick<Scheme> brick(job, scheme);
  wait_for_previous_pass();
  constexpr bool kCorners = Scheme::kSize.corners;
  if (!kCorners && reads_corners(scheme, job.in[0], job.source[0])) return;
  Passes<Scheme, Watching> passes(job, watch);
  if (!passes.any()) return;
#pragma unroll 1
  do {
    if (!passes.resumes) brick.load(passes.pass.in);
#pragma unroll 1
    for (int step = 0; step < passes.pass.steps; ++step) {
      passes.lookout.note(step, brick.step(passes.lookout, passes.lookout.wants(step)));
    }
    brick.store(passes.pass.out);
  } while (passes.next());
}

}  // namespace breakeven::gpu::tuned_heat
