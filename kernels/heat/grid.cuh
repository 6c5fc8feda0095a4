// The grid as the techniques that take one step at a time see it: in runs of cells that one instruction
// moves.
#pragma once

#include <cstdint>

#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/packet.cuh"
#include "kernels/heat/rule.cuh"
#include "kernels/heat/techniques.hpp"

namespace breakeven::gpu::heat {

// A run is a full packet where every row starts on one, and otherwise a single cell.
template <class T, int kRankOfGrid, int kRunCells>
struct Grid {
  static constexpr int kRank = kRankOfGrid;
  static constexpr int kWidth = kRunCells;
  using Cell = T;
  using Run = Packet<T, kWidth>;

  std::uint64_t planes;  // 1 in two dimensions
  std::uint64_t rows;
  std::uint64_t row_runs;

  // One step of a run, from the runs and cells around it. In two dimensions `below` and `above` are ignored.
  __device__ static Run next(const Run& below, const Run& north, T west, const Run& centre, T east,
                             const Run& south, const Run& above) {
    Run next;
#pragma unroll
    for (int i = 0; i < kWidth; ++i) {
      const T before = i == 0 ? west : centre.items[i - 1];
      const T after = i == kWidth - 1 ? east : centre.items[i + 1];
      if constexpr (kRank == 2) {
        next.items[i] = Heat{}(Neighbourhood2D<T>{.north = north.items[i],
                                                  .west = before,
                                                  .centre = centre.items[i],
                                                  .east = after,
                                                  .south = south.items[i]});
      } else {
        next.items[i] = Heat{}(Neighbourhood3D<T>{below.items[i], north.items[i], before, centre.items[i],
                                                  after, south.items[i], above.items[i]});
      }
    }
    return next;
  }
};

// Returns make(grid), with the kind of Grid that suits the field.
template <class T, class Make>
Stepper with_grid(const Field<T>& field, GridShape shape, Make make) {
  const auto in_runs_of = [&]<int kWidth>() {
    if (shape.size() == 2) return make(Grid<T, 2, kWidth>{1, shape[0], shape[1] / kWidth});
    return make(Grid<T, 3, kWidth>{shape[0], shape[1], shape[2] / kWidth});
  };
  const bool aligned = shape.back() % kFullWidth<T> == 0 &&
                       packet_aligned(field.in.data(), field.out.data(), field.spare.data());
  return aligned ? in_runs_of.template operator()<kFullWidth<T>>() : in_runs_of.template operator()<1>();
}

}  // namespace breakeven::gpu::heat
