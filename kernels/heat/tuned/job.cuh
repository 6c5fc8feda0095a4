// What a launch is given, and how a rule is called.
#pragma once

#include <breakeven/grid.hpp>

#include <cstdint>
#include <type_traits>

#include "kernels/heat/tuned/axis.hpp"

namespace breakeven::gpu::tuned_heat {

template <class T, int kRank>
using Neighbourhood = std::conditional_t<kRank == 2, Neighbourhood2D<T>, Neighbourhood3D<T>>;

template <class T, class Rule, int kRank>
constexpr bool kReadsSource = std::is_invocable_v<const Rule&, Neighbourhood<T, kRank>, T>;

// The grids that a rule reads.
template <class T, class Rule, int kRank>
constexpr int kGrids = kReadsSource<T, Rule, kRank> ? 2 : 1;

// The kernels carry a source for every rule. The compiler drops it where it ends here, unused.
template <int kRank, class T, class Rule>
__device__ __forceinline__ T apply(const Rule& rule, const Neighbourhood<T, kRank>& cells, T source) {
  if constexpr (kReadsSource<T, Rule, kRank>) {
    return rule(cells, source);
  } else {
    return rule(cells);
  }
}

// What lies beyond `cell`, if it is at an edge. A block takes all its own edges for the grid's: where one is
// not, only halo is spoilt. So the kernels need not know of periodic edges, and are given copied ones.
template <class T>
__device__ T beyond(CopiedEdges /*edges*/, T cell) {
  return cell;
}

template <class T>
__device__ T beyond(const FixedEdges<T>& edges, T /*cell*/) {
  return edges.value;
}

template <class Edges>
constexpr bool kIsFixed = !std::is_same_v<Edges, CopiedEdges>;

// From sm_90 on, a launch may be placed on the chip while the one before it is finishing, which hides the gap
// between them. Every kernel calls this before it touches global memory.
__device__ inline void wait_for_previous_pass() {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
  cudaGridDependencySynchronize();
#endif
}

// handshake.cuh uses these. Each has a cache line to itself.
struct alignas(128) Flag {
  unsigned passes;
};

// A pass reads a grid, takes as many steps as the halos allow, and writes another. A launch is one pass, or
// several with a handshake between them, which write `out` and `other` in turn.
template <class T>
struct Job {
  const T* in;
  const T* source;
  T* out;
  T* other;
  Flag* flags;
  unsigned flag_count;
  Axis x, y, z;  // x runs along a row
  std::int64_t plane_cells;
  std::int64_t cells;
  int steps;
  int pass_steps;
  bool aligned;  // every row of every grid starts on a packet

  // This block's pieces. Blocks that start together are neighbours, and find each other's cells in L2.
  __device__ Piece x_piece() const { return x.piece(blockIdx.x % count(x)); }
  __device__ Piece y_piece() const { return y.piece(blockIdx.x / count(x) % count(y)); }
  __device__ Piece z_piece() const { return z.piece(blockIdx.x / count(x) / count(y)); }

  // Whether another block and this one may hold some of the same cells.
  __device__ bool overlaps(unsigned block) const {
    return x.overlap(blockIdx.x % count(x), block % count(x)) &&
           y.overlap(blockIdx.x / count(x) % count(y), block / count(x) % count(y)) &&
           z.overlap(blockIdx.x / count(x) / count(y), block / count(x) / count(y));
  }

 private:
  __device__ static unsigned count(const Axis& axis) { return static_cast<unsigned>(axis.pieces); }
};

}  // namespace breakeven::gpu::tuned_heat
