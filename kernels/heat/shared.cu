// A launch for each step, through shared memory. A block stages its tile and a layer around it, waits for its
// own threads, and takes every neighbour from there. The stream orders the steps.
#include <cuda_pipeline_primitives.h>

#include "kernels/heat/grid.cuh"
#include "kernels/stencil/field.cuh"

namespace breakeven::gpu {
namespace heat {
namespace {

constexpr int kWarps = 8;

// A tile is a warp's runs across, and a thread updates four of its runs.
template <class Grid>
constexpr int kTileRows = Grid::kRank == 2 ? 4 * kWarps : kWarps;
template <class Grid>
constexpr int kTilePlanes = Grid::kRank == 2 ? 1 : 4;

// The nearest place to `place` on an axis of `length`.
__device__ std::uint64_t nearest(std::int64_t place, std::uint64_t length) {
  return place < 0 ? 0 : min(static_cast<std::uint64_t>(place), length - 1);
}

template <class Grid>
__global__ void __launch_bounds__(kWarps* kWarp)
    staged_step(stepping::Step<typename Grid::Cell> step, Grid grid) {
  using Run = typename Grid::Run;
  constexpr int kRows = kTileRows<Grid>;
  constexpr int kPlanes = kTilePlanes<Grid>;
  constexpr int kLayer = Grid::kRank - 2;  // the planes staged below the tile, and above it
  constexpr int kLast = Grid::kWidth - 1;
  __shared__ Run staged[kPlanes + 2 * kLayer][kRows + 2][kWarp + 2];

  const unsigned across = divide_up(grid.row_runs, kWarp);
  const unsigned down = divide_up(grid.rows, kRows);
  const int lane = threadIdx.x;
  const int warp = threadIdx.y;
  const std::int64_t x = std::int64_t{blockIdx.x % across} * kWarp + lane;
  const std::int64_t y = std::int64_t{blockIdx.x / across % down} * kRows;
  const std::int64_t z = std::int64_t{blockIdx.x / across / down} * kPlanes;
  if (x < grid.row_runs) {
    const bool stages_west = lane == 0 && x > 0;
    const bool stages_east = lane == kWarp - 1 && x + 1 < grid.row_runs;
    const int side = stages_west ? -1 : 1;
    for (int j = warp; j < kRows + 2; j += kWarps) {
      const Run* const column =
          reinterpret_cast<const Run*>(step.source) + nearest(y + j - 1, grid.rows) * grid.row_runs + x;
#pragma unroll
      for (int k = 0; k < kPlanes + 2 * kLayer; ++k) {
        const Run* const from = column + nearest(z + k - kLayer, grid.planes) * grid.rows * grid.row_runs;
        Run* const to = &staged[k][j][lane + 1];
        __pipeline_memcpy_async(to, from, sizeof(Run));
        if (stages_west || stages_east) __pipeline_memcpy_async(to + side, from + side, sizeof(Run));
      }
    }
  }
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();

#pragma unroll
  for (int part = 0; part < 4; ++part) {
    const int j = Grid::kRank == 2 ? 4 * warp + part : warp;
    const int k = Grid::kRank == 2 ? 0 : part;
    if (x >= grid.row_runs || y + j >= grid.rows || z + k >= grid.planes) return;
    const auto at = [&](int east, int south, int above) {
      return staged[k + kLayer * (1 + above)][j + 1 + south][lane + 1 + east];
    };
    const Run centre = at(0, 0, 0);
    const auto west = x == 0 ? centre.items[0] : at(-1, 0, 0).items[kLast];
    const auto east = x + 1 == grid.row_runs ? centre.items[kLast] : at(1, 0, 0).items[0];
    reinterpret_cast<Run*>(step.target)[((z + k) * grid.rows + y + j) * grid.row_runs + x] =
        Grid::next(at(0, 0, -1), at(0, -1, 0), west, centre, east, at(0, 1, 0), at(0, 0, 1));
  }
}

template <class T, class Grid>
Stepper step_through_shared_memory(const Field<T>& field, Grid grid) {
  const unsigned tiles = divide_up(grid.row_runs, kWarp) * divide_up(grid.rows, kTileRows<Grid>) *
                         divide_up(grid.planes, kTilePlanes<Grid>);
  return stepping::step_from_host(field, [=](const stepping::Step<T>& step, Stream stream) {
    staged_step<<<tiles, dim3(kWarp, kWarps), 0, stream>>>(step, grid);
    check_launch();
  });
}

}  // namespace
}  // namespace heat

template <class T>
Stepper make_heat_shared(const Field<T>& field, GridShape shape) {
  return heat::with_grid(field, shape,
                         [&](auto grid) { return heat::step_through_shared_memory(field, grid); });
}

template Stepper make_heat_shared(const Field<std::uint32_t>&, GridShape);
template Stepper make_heat_shared(const Field<float>&, GridShape);
template Stepper make_heat_shared(const Field<double>&, GridShape);

}  // namespace breakeven::gpu
