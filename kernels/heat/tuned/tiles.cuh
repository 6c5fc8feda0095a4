// Small and middling 2-D grids. A block keeps a tile in its registers, and steps it in place.
//
// If every tile is on the chip at once, one launch takes all the passes. Between two of them a block writes
// only the rim of its own cells, which its neighbours need, and reads only its halo.
#pragma once

#include "kernels/heat/tuned/handshake.cuh"
#include "kernels/heat/tuned/patch.cuh"

namespace breakeven::gpu::tuned_heat {

template <class T, class Rule, class Edges, class Shape>
__global__ void __launch_bounds__(Shape::kValue.most_warps* kWarp, 1)
    step_tiles(const Job<T> job, const Rule rule, const Edges edges) {
  constexpr TileShape kShape = Shape::kValue;
  constexpr int kLanes = kShape.lanes;
  constexpr int kWide = kShape.wide;
  constexpr int kTall = kShape.tall;
  using Cells = Patch<T, kWide, kTall>;
  using Wide = WideRow<T, kWide, kLanes>;

  const Piece x = job.x_piece();
  const Piece y = job.y_piece();
  const Place<T, kLanes, kWide, kTall> place(job, x, y);
  const auto own_and = [&](int halos) {
    return place.within(x.own.grown(halos * job.x.halo), y.own.grown(halos * job.y.halo));
  };
  const auto own = own_and(0);
  const auto rim = own & ~own_and(-1);
  const auto halo = own_and(1) & ~own;

  wait_for_previous_pass();
  Cells cells = Cells::of(job.in[0]);
  Cells source = Cells::of(job.source[0]);
  const auto load = [&](const T* grid, auto mask, Cells& patch) {
    with_widest_moves(job,
                      [&]<int kCells>() { place.template load<kCells>(grid + place.offset(), mask, patch); });
  };
  if constexpr (kReadsSource<T, Rule, 2>) load(job.source, own_and(1), source);
  const Seams<T, kLanes, kWide, 2> seams(shared_memory<T>(), edges, job.in[0]);

  // All warps reach the same point at about the same time, so none hides another's waiting. Each hides its
  // own: inner rows come before and after the two that need the seams. The seams' two slots take turns, so
  // one barrier a step is enough.
  const auto step = [&](int slot) {
    constexpr int kLast = kTall - 1;
    __syncthreads();
    const Row<T, kWide> north = seams.north(1 - slot);
    const Row<T, kWide> south = seams.south(1 - slot);
    const Cells old = cells;
    const auto update = [&](int j) {
      cells.rows[j] = next_row(Wide(j > 0 ? old.rows[j - 1] : north, edges), Wide(old.rows[j], edges),
                               Wide(j < kLast ? old.rows[j + 1] : south, edges), source.rows[j], rule);
    };
#pragma unroll
    for (int j = 1; j < kTall / 2; ++j) update(j);
    update(0);
    update(kLast);
    seams.share(slot, cells.rows[0], cells.rows[kLast]);
#pragma unroll
    for (int j = kTall / 2; j < kLast; ++j) update(j);
  };

  Handshake handshake(job);
  const T* from = job.in;
  T* to = job.out;
  auto wanted = own_and(1);
#pragma unroll 1
  for (int left = job.steps;; left -= job.pass_steps) {
    load(from, wanted, cells);
    seams.share(1, cells.rows[0], cells.rows[kTall - 1]);
    int steps = min(left, job.pass_steps);
#pragma unroll 1
    for (; steps >= 2; steps -= 2) {
      step(0);
      step(1);
    }
    if (steps == 1) step(0);

    const bool last = left <= job.pass_steps;
    with_widest_moves(job, [&]<int kCells>() {
      place.template store<kCells>(cells, last ? own : rim, to + place.offset());
    });
    if (last) return;
    handshake.meet_neighbours();
    wanted = halo;
    from = to;
    to = to == job.out ? job.other : job.out;
  }
}

}  // namespace breakeven::gpu::tuned_heat
