// One thread's share of one step: a stack of runs, at the same place in consecutive slices. A slice is a row
// of a 2-D grid or a plane of a 3-D one. The runs are each other's neighbours, so each is loaded once; the
// other neighbours come from the caches.
#pragma once

#include "kernels/heat/grid.cuh"
#include "kernels/stencil/field.cuh"

namespace breakeven::gpu::heat {

constexpr int kStackRuns = 4;

template <class Grid>
class Stack {
 public:
  __host__ __device__ static std::uint64_t count(const Grid& grid) {
    return slice_runs(grid) * divide_up(slices(grid), kStackRuns);
  }

  __device__ Stack(const Grid& grid, std::uint64_t index) : stride_(slice_runs(grid)) {
    const std::uint64_t slice = index / stride_ * kStackRuns;
    const std::uint64_t in_slice = index % stride_;
    const std::uint64_t in_row = Grid::kRank == 2 ? in_slice : in_slice % grid.row_runs;
    first_ = slice * stride_ + in_slice;
    to_previous_ = slice == 0 ? 0 : stride_;
    later_slices_ = static_cast<int>(min(slices(grid) - 1 - slice, std::uint64_t{kStackRuns}));
    to_north_ = in_slice < grid.row_runs ? 0 : grid.row_runs;
    to_south_ = in_slice + grid.row_runs < stride_ ? grid.row_runs : 0;
    starts_row_ = in_row == 0;
    ends_row_ = in_row + 1 == grid.row_runs;
  }

  // Every load comes before the first store, so that all are in flight together.
  __device__ void update(const stepping::Step<typename Grid::Cell>& step) const {
    using Run = typename Grid::Run;
    const Run* const source = reinterpret_cast<const Run*>(step.source) + first_;
    const auto at = [&](int k) { return source + min(k, later_slices_) * stride_; };
    Run previous = *(source - to_previous_);
    Run centre = *source;
    Run stepped[kStackRuns];
#pragma unroll
    for (int k = 0; k < kStackRuns; ++k) {
      const Run following = *at(k + 1);
      const auto west = starts_row_ ? centre.items[0] : at(k)[-1].items[Grid::kWidth - 1];
      const auto east = ends_row_ ? centre.items[Grid::kWidth - 1] : at(k)[1].items[0];
      if constexpr (Grid::kRank == 2) {
        stepped[k] = Grid::next({}, previous, west, centre, east, following, {});
      } else {
        const Run north = *(at(k) - to_north_);
        const Run south = *(at(k) + to_south_);
        stepped[k] = Grid::next(previous, north, west, centre, east, south, following);
      }
      previous = centre;
      centre = following;
    }
#pragma unroll
    for (int k = 0; k < kStackRuns; ++k) {
      if (k <= later_slices_) reinterpret_cast<Run*>(step.target)[first_ + k * stride_] = stepped[k];
    }
  }

 private:
  __host__ __device__ static std::uint64_t slices(const Grid& grid) {
    return Grid::kRank == 2 ? grid.rows : grid.planes;
  }
  __host__ __device__ static std::uint64_t slice_runs(const Grid& grid) {
    return Grid::kRank == 2 ? grid.row_runs : grid.rows * grid.row_runs;
  }

  // These count runs. At an edge, the way to a neighbour is 0.
  std::uint64_t stride_;
  std::uint64_t first_;
  std::uint64_t to_previous_;
  std::uint64_t to_north_;
  std::uint64_t to_south_;
  int later_slices_;
  bool starts_row_;
  bool ends_row_;
};

}  // namespace breakeven::gpu::heat
