// Grids of either rank that are too small or too thin for the other kernels. A block keeps a box of any shape
// in shared memory, twice, and steps from one copy to the other. A thread works out once where its cells'
// neighbours are, so the edges cost nothing in a step.
#pragma once

#include "kernels/heat/tuned/handshake.cuh"
#include "kernels/heat/tuned/row.cuh"

namespace breakeven::gpu::tuned_heat {

// One cell of a box.
class BoxCell {
 public:
  BoxCell() = default;

  template <class T>
  __device__ BoxCell(const Job<T>& job, const Piece& x, const Piece& y, const Piece& z, int index,
                     bool fixed_edges) {
    const int i = index % x.length;
    const int j = index / x.length % y.length;
    const int k = index / x.length / y.length;
    in_grid = (around(job.z, z.origin + k) * job.y.cells + around(job.y, y.origin + j)) * job.x.cells +
              around(job.x, x.origin + i);
    owned = x.own.contains(i) && y.own.contains(j) && z.own.contains(k);

    // A fixed edge's value is kept after the last cell.
    const auto find = [&](int east, int south, int above) {
      const int to_i = min(max(i + east, 0), x.length - 1);
      const int to_j = min(max(j + south, 0), y.length - 1);
      const int to_k = min(max(k + above, 0), z.length - 1);
      const bool outside = to_i != i + east || to_j != j + south || to_k != k + above;
      return outside && fixed_edges ? x.length * y.length * z.length
                                    : (to_k * y.length + to_j) * x.length + to_i;
    };
    in_plane_ = {find(-1, -1, 0), find(0, -1, 0), find(1, -1, 0), find(-1, 0, 0), index,
                 find(1, 0, 0),   find(-1, 1, 0), find(0, 1, 0),  find(1, 1, 0)};
    below_ = find(0, 0, -1);
    above_ = find(0, 0, 1);
  }

  template <int kRank, class T>
  __device__ __forceinline__ Neighbourhood<T, kRank> neighbourhood(const T* box, T centre) const {
    const Neighbourhood2D<int>& at = in_plane_;
    if constexpr (kRank == 2) {
      return {box[at.north_west], box[at.north],      box[at.north_east], box[at.west],      centre,
              box[at.east],       box[at.south_west], box[at.south],      box[at.south_east]};
    } else {
      return {box[below_], box[at.north], box[at.west], centre, box[at.east], box[at.south], box[above_]};
    }
  }

  std::int64_t in_grid;
  bool owned;

 private:
  // A halo can go round a short periodic axis several times.
  __device__ static std::int64_t around(const Axis& axis, std::int64_t cell) {
#pragma unroll 1
    while (cell < 0 || cell >= axis.cells) cell = axis.wrapped(cell);
    return cell;
  }

  Neighbourhood2D<int> in_plane_;
  int below_;
  int above_;
};

template <class T, class Rule, class Edges, int kRank>
__global__ void __launch_bounds__(kMostBoxThreads, 1)
    step_boxes(const Job<T> job, const Rule rule, const Edges edges) {
  const Piece x = job.x_piece();
  const Piece y = job.y_piece();
  const Piece z = kRank == 3 ? job.z_piece() : Axis{}.piece(0);
  const int count = x.length * y.length * z.length;
  const auto for_each_cell = [&](auto visit) {
#pragma unroll
    for (int k = 0; k < kBoxCellsPerThread; ++k) {
      const int index = threadIdx.x + k * blockDim.x;
      if (index >= count) break;
      visit(k, index);
    }
  };

  wait_for_previous_pass();
  T* const boxes = shared_memory<T>();
  if constexpr (kIsFixed<Edges>) {
    if (threadIdx.x == 0) boxes[count] = boxes[2 * count + 1] = edges.value;
  }
  BoxCell places[kBoxCellsPerThread];
  T cells[kBoxCellsPerThread];
  T source[kBoxCellsPerThread];
  for_each_cell([&](int k, int index) {
    places[k] = BoxCell(job, x, y, z, index, kIsFixed<Edges>);
    source[k] = job.source[places[k].in_grid];
  });

  Handshake handshake(job);
  const T* from = job.in;
  T* to = job.out;
#pragma unroll 1
  for (int left = job.steps;; left -= job.pass_steps) {
    for_each_cell([&](int k, int /*index*/) { cells[k] = from[places[k].in_grid]; });
#pragma unroll 1
    for (int steps = min(left, job.pass_steps); steps > 0; --steps) {
      T* const box = boxes + steps % 2 * (count + 1);
      for_each_cell([&](int k, int index) { box[index] = cells[k]; });
      __syncthreads();
      for_each_cell([&](int k, int /*index*/) {
        cells[k] = apply<kRank>(rule, places[k].template neighbourhood<kRank>(box, cells[k]), source[k]);
      });
    }
    for_each_cell([&](int k, int /*index*/) {
      if (places[k].owned) to[places[k].in_grid] = cells[k];
    });
    if (left <= job.pass_steps) return;
    handshake.meet_neighbours();
    from = to;
    to = to == job.out ? job.other : job.out;
  }
}

}  // namespace breakeven::gpu::tuned_heat
