// A rule with its edges, and how the kernels call it.
#pragma once

#include <breakeven/grid.hpp>

#include <cuda/std/utility>

#include <cstring>
#include <type_traits>

#include "kernels/heat/tuned/shapes.hpp"
#include "kernels/stencil/tuned/refusals.cuh"

namespace breakeven::gpu::tuned_heat {

template <class T, int kRank>
using Neighbourhood = std::conditional_t<kRank == 2, Neighbourhood2D<T>, Neighbourhood3D<T>>;

// It stands outside Around so that the compiler reports a mistake once, and not for every kernel.
template <int kRank, int kOffsets>
__device__ constexpr void check_offsets() {
  static_assert(kOffsets == kRank, "a rule reads u(dy, dx) in two dimensions, and u(dz, dy, dx) in three");
}

// What a rule is given. read(dz, dy, dx) has no side effects, so the compiler drops what the rule ignores.
template <class T, int kRank, int kRadius, class Read>
class Around : public Neighbourhood<T, kRank> {
 public:
  __device__ __forceinline__ Around(Read read, bool* too_far)
      : Neighbourhood<T, kRank>(named(read)), read_(read), too_far_(too_far) {}

  __device__ __forceinline__ T operator()(int dy, int dx) const {
    check_offsets<kRank, 2>();
    return at(0, dy, dx);
  }

  __device__ __forceinline__ T operator()(int dz, int dy, int dx) const {
    check_offsets<kRank, 3>();
    return at(dz, dy, dx);
  }

 private:
  __device__ __forceinline__ static Neighbourhood<T, kRank> named(const Read& at) {
    if constexpr (kRank == 2) {
      return {at(0, -1, -1), at(0, -1, 0), at(0, -1, 1), at(0, 0, -1), at(0, 0, 0),
              at(0, 0, 1),   at(0, 1, -1), at(0, 1, 0),  at(0, 1, 1)};
    } else {
      return {at(-1, 0, 0), at(0, -1, 0), at(0, 0, -1), at(0, 0, 0), at(0, 0, 1), at(0, 1, 0), at(1, 0, 0)};
    }
  }

  __device__ __forceinline__ static bool near(int offset) { return -kRadius <= offset && offset <= kRadius; }

  __device__ __forceinline__ T at(int dz, int dy, int dx) const {
    const bool allowed = near(dz) & near(dy) & near(dx);
    *too_far_ |= !allowed;
    return read_(allowed ? dz : 0, allowed ? dy : 0, allowed ? dx : 0);
  }

  Read read_;
  bool* too_far_;
};

// condition ? yes : no, word by word. The compiler would choose between two structs by their addresses, and
// keep both in memory for that. With kOpaque it cannot see the choice, and so cannot make a branch of it.
template <bool kOpaque = false, class T>
__device__ __forceinline__ T pick(bool condition, T yes, T no) {
  if constexpr (std::is_arithmetic_v<T> && !kOpaque) {
    return condition ? yes : no;
  } else {
    unsigned words[2][sizeof(T) / 4];
    std::memcpy(words[0], &yes, sizeof(T));
    std::memcpy(words[1], &no, sizeof(T));
#pragma unroll
    for (unsigned i = 0; i < sizeof(T) / 4; ++i) {
      if constexpr (kOpaque) {
        asm("{ .reg .pred p; setp.ne.s32 p, %2, 0; selp.b32 %0, %0, %1, p; }"
            : "+r"(words[0][i])
            : "r"(words[1][i]), "r"(int{condition}));
      } else {
        words[0][i] = pick(condition, words[0][i], words[1][i]);
      }
    }
    std::memcpy(&yes, words[0], sizeof(T));
    return yes;
  }
}

// What lies at a place beyond an edge, given the cell at the edge and the place's mirror image. A block with
// a halo takes all its own edges for the grid's: where one is not, only halo is spoilt. So does a periodic
// one.
template <class T>
__device__ __forceinline__ T beyond(const Edge<T>& edge, T nearest, T image) {
  return pick(edge.kind == EdgeKind::kFixed, edge.value,
              pick(edge.kind == EdgeKind::kMirrored, image, nearest));
}

template <class Rule, class Cell>
struct SourceOf {
  using Type = Cell;
};

template <class Rule, class Cell>
  requires requires { typename Rule::Source; }
struct SourceOf<Rule, Cell> {
  using Type = typename Rule::Source;
};

template <class T>
struct AnyRead {
  __device__ T operator()(int /*dz*/, int /*dy*/, int /*dx*/) const { return {}; }
};

template <class Rule, class Cells, class Source>
constexpr bool kTakes = requires(const Rule& rule, Cells u, Source source) { rule(u, source); };

template <class Rule, class Cells>
constexpr bool kTakesAlone = requires(const Rule& rule, Cells u) { rule(u); };

// 1 or 0 if the rule has a `static constexpr bool corners`, and otherwise -1.
template <class Rule>
constexpr int kSaysOfCorners = [] {
  if constexpr (requires { Rule::corners; }) {
    return static_cast<int>(Rule::corners);
  } else {
    return -1;
  }
}();

template <class T, class Rule, class Edges, int kRankOfGrid>
struct Scheme {
  using Cell = T;

  static constexpr int kRank = kRankOfGrid;
  static constexpr int kRadius = kRadiusOf<Rule>;
  using AnyAround = Around<T, kRank, kRadius, AnyRead<T>>;
  static constexpr bool kReadsSource = kTakes<Rule, AnyAround, typename SourceOf<Rule, T>::Type>;
  static_assert(
      kReadsSource || kTakesAlone<Rule, AnyAround>,
      "a rule needs a const call operator, which takes a cell's neighbourhood and perhaps a source");
  // The kernels carry a source for every rule. Without one it is the grid itself, and the compiler drops it.
  using Source = std::conditional_t<kReadsSource, typename SourceOf<Rule, T>::Type, T>;
  static constexpr int kSourceBytes = kReadsSource ? sizeof(Source) : 0;
  static constexpr RuleSize kSize{.rank = kRank,
                                  .radius = kRadius,
                                  .cell_bytes = sizeof(T),
                                  .source_bytes = kSourceBytes,
                                  .corners = kSaysOfCorners<Rule> != 0,
                                  .star = kSaysOfCorners<Rule> != 1,
                                  .pair = sizeof(T) == 8 && !std::is_arithmetic_v<T>};
  static constexpr int kGrain = kSize.grain();
  static constexpr Shapes kShapes = shapes_for(kSize);

  Rule rule;
  Edges edges;

  __device__ __forceinline__ Ends<T> ends(int axis) const { return ends_of<T>(edges, axis); }

  template <class Read>
  __device__ __forceinline__ T apply(Read read, const Source& source) const {
    bool too_far = false;  // a branch in each read would take far longer to compile
    const Around<T, kRank, kRadius, Read> u(read, &too_far);
    T next;
    // Without these assertions, nvcc would warn that the rule is never called with AnyAround.
    if constexpr (kReadsSource) {
      static_assert(std::is_assignable_v<T&, decltype(rule(cuda::std::declval<AnyAround>(), source))>);
      next = rule(u, source);
    } else {
      static_assert(std::is_assignable_v<T&, decltype(rule(cuda::std::declval<AnyAround>()))>);
      next = rule(u);
    }
    if (too_far) refuse_far_read();
    return next;
  }
};

// A kernel that does not hold a cell's corners starts with this, and returns if the rule reads any. The
// compiler takes each cell for unknown, but offsets are constants, so for any other rule it drops all of
// this, `mark` included. The host thus learns from a kernel's static shared memory whether it can serve the
// rule, without running either. In two dimensions every kernel holds the nearest corners.
template <class Scheme>
__device__ __forceinline__ bool reads_corners(const Scheme& scheme, const typename Scheme::Cell& any_cell,
                                              const typename Scheme::Source& any_source) {
  bool unfit = false;
  const auto read = [&](int dz, int dy, int dx) {
    unfit |= Scheme::kRank == 2 ? dy * dx * dy * dx > 1 : (dz != 0) + (dy != 0) + (dx != 0) > 1;
    typename Scheme::Cell cell;
    unsigned words[sizeof(cell) / 4];
    std::memcpy(words, &any_cell, sizeof(cell));
#pragma unroll
    for (unsigned& word : words) asm("" : "+r"(word) : "r"(dz), "r"(dy), "r"(dx));
    std::memcpy(&cell, words, sizeof(cell));
    return cell;
  };
  scheme.apply(read, any_source);
  __shared__ volatile int mark;
  if (unfit) mark = 1;
  return unfit;
}

}  // namespace breakeven::gpu::tuned_heat
