// Stencils in two and three dimensions with your own rule, on your device memory and your stream. Compile
// them with nvcc.
//
//     struct Jacobi {
//       __device__ float operator()(const breakeven::Neighbourhood2D<float>& u, float source) const {
//         return 0.25F * (u.north + u.west + u.east + u.south + source);
//       }
//     };
//
//     breakeven::Stencil2D<float, Jacobi, breakeven::FixedEdges<float>> jacobi({rows, columns});
//     jacobi(guess, source, solution, 1000, stream);
#pragma once

#include <breakeven/gpu.hpp>
#include <breakeven/grid.hpp>

#include <array>
#include <cstdint>
#include <span>
#include <type_traits>

#include "kernels/heat/tuned/runner.cuh"

namespace breakeven {

// Each step replaces every cell by rule(neighbourhood). A rule that takes a second argument is also given its
// own cell of `source`, a second grid that never changes. `Edges` is CopiedEdges, FixedEdges<T> or
// PeriodicEdges.
//
// `Rule` has a `__device__ T operator()(...) const` without side effects: cells near a seam are worked out
// more than once, and some calls are on cells that are no neighbours, whose result is thrown away. Neighbours
// that the rule ignores cost nothing.
//
// It owns one more grid of scratch memory on the current device, so it serves one stream at a time.
template <class T, class Rule, class Edges, int kRank>
class GridStencil {
  static_assert(std::is_trivially_copyable_v<T> && (sizeof(T) == 4 || sizeof(T) == 8),
                "a cell is 4 or 8 plain bytes");
  static constexpr bool kReadsSource = gpu::tuned_heat::kReadsSource<T, Rule, kRank>;

 public:
  // `shape` is {rows, columns} or {planes, rows, columns}.
  // Throws std::invalid_argument if a side is 0, and Unavailable if the memory is not there.
  explicit GridStencil(std::array<std::uint64_t, kRank> shape, Rule rule = {}, Edges edges = {})
      : runner_(shape, rule, edges, gpu::current_device()) {}

  // Queues the steps: it neither allocates device memory nor waits, and it leaves `in` as it is.
  // Throws std::invalid_argument unless every array has the grid's cells, and `out` overlaps no other.
  void operator()(std::span<const T> in, std::span<T> out, std::uint64_t steps, Stream stream = nullptr) {
    static_assert(!kReadsSource, "this rule takes a source, so pass that grid after the input");
    runner_.run({.in = in, .out = out}, steps, stream);
  }

  void operator()(std::span<const T> in, std::span<const T> source, std::span<T> out, std::uint64_t steps,
                  Stream stream = nullptr) {
    static_assert(kReadsSource, "this rule has no second argument to take the source");
    runner_.run({.in = in, .source = source, .out = out}, steps, stream);
  }

 private:
  gpu::tuned_heat::Runner<T, Rule, Edges, kRank> runner_;
};

// Its rule takes a Neighbourhood2D<T>.
template <class T, class Rule, class Edges = CopiedEdges>
using Stencil2D = GridStencil<T, Rule, Edges, 2>;

// Its rule takes a Neighbourhood3D<T>.
template <class T, class Rule, class Edges = CopiedEdges>
using Stencil3D = GridStencil<T, Rule, Edges, 3>;

}  // namespace breakeven
