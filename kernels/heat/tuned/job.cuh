// What a launch is given.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/cuda/packet.cuh"
#include "kernels/heat/tuned/axis.hpp"
#include "kernels/heat/tuned/scheme.cuh"

namespace breakeven::gpu::tuned_heat {

// From sm_90 on, a launch may be placed on the chip while the one before it is finishing, which hides the gap
// between them. Every kernel calls this before it touches global memory.
__device__ inline void wait_for_previous_pass() {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
  cudaGridDependencySynchronize();
#endif
}

// handshake.cuh uses these.
struct alignas(kCacheLineBytes) Flag {
  unsigned passes;
};

// Divides by a number that the host knows, with a multiplication.
class Divisor {
 public:
  explicit Divisor(std::int64_t divisor) : reciprocal_(UINT64_MAX / divisor) {}

  __device__ unsigned quotient(unsigned dividend) const {
    return static_cast<unsigned>(__umul64hi(dividend + 1, reciprocal_));
  }

 private:
  std::uint64_t reciprocal_;
};

// A pass reads a grid, takes as many steps as the halos allow, and writes another.
template <class T>
struct Pass {
  const T* in;
  T* out;
  int steps;
};

// A launch is one pass, or several, which write `out` and `other` in turn.
template <class Scheme>
struct Job {
  using Cell = typename Scheme::Cell;

  const Cell* in;
  const typename Scheme::Source* source;
  Cell* out;
  Cell* other;
  Flag* flags;
  unsigned flag_count;
  std::uint64_t* mail;  // for bricks.cuh
  Axis x, y, z;         // x runs along a row
  Divisor x_pieces, y_pieces;
  std::int64_t plane_cells;
  std::int64_t cells;
  int steps;
  int pass_steps;
  bool aligned;  // every row of every grid starts on a packet

  __device__ unsigned blocks() const { return count(x) * count(y) * count(z); }

  // Which piece of each axis a block has. Blocks that start together are neighbours, and find each other's
  // cells in L2.
  __device__ uint3 pieces_of(unsigned block) const {
    const unsigned line = x_pieces.quotient(block);
    const unsigned layer = y_pieces.quotient(line);
    return {block - line * count(x), line - layer * count(y), layer};
  }

  __device__ Piece x_piece(unsigned block) const { return x.piece(pieces_of(block).x); }
  __device__ Piece y_piece(unsigned block) const { return y.piece(pieces_of(block).y); }
  __device__ Piece z_piece(unsigned block) const { return z.piece(pieces_of(block).z); }

  // Whether another block and this one may hold some of the same cells.
  __device__ bool overlaps(unsigned block) const {
    const uint3 own = pieces_of(blockIdx.x);
    const uint3 other = pieces_of(block);
    return x.overlap(own.x, other.x) && y.overlap(own.y, other.y) && z.overlap(own.z, other.z);
  }

 private:
  __device__ static unsigned count(const Axis& axis) { return static_cast<unsigned>(axis.pieces); }
};

}  // namespace breakeven::gpu::tuned_heat
