// Small and middling 2-D grids. A block keeps a tile in its registers, and steps it in place.
//
// If every tile is on the chip at once, one launch takes all the passes. Between two of them a block writes
// only the rim of its own cells, which its neighbours need, and reads only its halo.
#pragma once

#include "kernels/heat/tuned/passes.cuh"
#include "kernels/heat/tuned/patch.cuh"

namespace breakeven::gpu::tuned_heat {

template <class Scheme, bool kLarge>
constexpr TileShape kTileShape = kLarge ? Scheme::kShapes.large_tile : Scheme::kShapes.small_tile;

template <class Scheme, class Watching, bool kLarge>
__global__ void __launch_bounds__(kTileShape<Scheme, kLarge>.most_warps* kWarp, 1)
    step_tiles(const Job<Scheme> job, const Scheme scheme, const Watching watch) {
  using T = typename Scheme::Cell;
  constexpr int kRadius = Scheme::kRadius;
  constexpr int kLanes = kTileShape<Scheme, kLarge>.lanes;
  constexpr int kWide = kTileShape<Scheme, kLarge>.wide;
  constexpr int kTall = kTileShape<Scheme, kLarge>.tall;
  using Cells = Patch<T, kWide, kTall>;

  const Piece x = job.x_piece(blockIdx.x);
  const Piece y = job.y_piece(blockIdx.x);
  const Place<kLanes, kWide, kTall> place(job, y);
  const std::int64_t offset = place.first_row() + job.x.wrapped(x.origin + place.left());
  const auto own_and = [&](int halos) {
    return place.within(x.own.grown(halos * job.x.halo), y.own.grown(halos * job.y.halo));
  };
  const auto own = own_and(0);
  const auto rim = own & ~own_and(-1);
  const auto halo = own_and(1) & ~own;
  const auto load = [&](const auto* grid, auto mask, auto& patch) {
    with_widest_chunks(job, [&]<class Chunks>(Chunks /*chunks*/) {
      place.template for_each_chunk<Chunks::kCells>(grid + offset, mask, [&](int j, int i, const auto* row) {
        patch.rows[j].set_part(i, Chunks::load(row + i));
      });
    });
  };

  wait_for_previous_pass();
  Passes<Scheme, Watching> passes(job, watch);
  if (!passes.any()) return;
  Cells cells = Cells::of(job.in[0]);
  auto source = Patch<typename Scheme::Source, kWide, kTall>::of(job.source[0]);
  if constexpr (Scheme::kReadsSource) load(job.source, own | halo, source);
  const Seams<T, kLanes, kWide, kTall, kRadius, 2> seams(shared_memory(), scheme.ends(1), job.in[0]);

  // All warps reach the same point at about the same time, so none hides another's waiting. Each hides its
  // own: inner rows come before and after those that need the seams. The seams' two slots take turns, so one
  // barrier a step is enough. It returns whether a cell has moved, to a caller that wants to know.
  const auto step = [&](int slot) {
    __syncthreads();
    const auto border = seams.border(1 - slot);
    const Cells old = cells;
    const auto chosen = kIsWatched<Watching> ? unhoisted(own) : 0;
    bool moved = false;
    const auto update = [&](int j) {
      cells.rows[j] = next_row(scheme, source.rows[j], [&](int dy) {
        return WideRow<T, kWide, kLanes, kRadius>(border.row(old, j + dy), scheme.ends(0));
      });
      moved |= old.rows[j].moves(cells.rows[j], chosen >> (j * kWide), passes.lookout);
    };
#pragma unroll
    for (int j = kRadius; j < kTall / 2; ++j) update(j);
#pragma unroll
    for (int d = 0; d < kRadius; ++d) {
      update(d);
      update(kTall - 1 - d);
    }
    seams.share(slot, cells);
#pragma unroll
    for (int j = kTall / 2; j < kTall - kRadius; ++j) update(j);
    return moved;
  };

#pragma unroll 1
  do {
    const Pass<T>& pass = passes.pass;
    load(pass.in, passes.resumes ? halo : own | halo, cells);
    seams.share(1, cells);
#pragma unroll 1
    for (int taken = 0; taken < pass.steps; ++taken) {
      int pairs = taken % 2 == 0 ? (min(passes.lookout.next_wanted(taken), pass.steps) - taken) / 2 : 0;
      taken += 2 * pairs;
#pragma unroll 1
      for (; pairs > 0; --pairs) {
        step(0);
        step(1);
      }
      if (taken < pass.steps) passes.lookout.note(taken, step(taken % 2));
    }
    with_widest_chunks(job, [&]<class Chunks>(Chunks /*chunks*/) {
      place.template for_each_chunk<Chunks::kCells>(
          pass.out + offset, passes.stores_all() ? own : rim, [&](int j, int i, T* row) {
            Chunks::store(cells.rows[j].template part<Chunks::kCells>(i), row + i);
          });
    });
  } while (passes.next());
}

}  // namespace breakeven::gpu::tuned_heat
