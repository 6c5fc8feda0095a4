// Several steps in one walk along an axis. A slice is a row of a 2-D grid or a plane of a 3-D one.
//
// Each stage of the pipeline takes one step, and remembers the last two slices that it was fed. With a third
// it can work out the middle one, which it feeds to the next stage. So each stage lags a slice behind the one
// before, and a cell is read and written once for all the steps.
#pragma once

#include "kernels/heat/tuned/job.cuh"

namespace breakeven::gpu::tuned_heat {

// A slice of the grid, and the same slice of the source.
template <class Slice>
struct Slices {
  Slice cells;
  Slice source;
};

template <class Slice, int kStages>
class Pipeline {
 public:
  // Only the first `stages` are used. They start full of `filler`, so that a rule never sees arbitrary bits.
  __device__ Pipeline(const Piece& piece, int stages, const Slices<Slice>& filler)
      : stages_(stages),
        first_edge_(piece.starts_at_edge ? 0 : -kFar),
        last_edge_(piece.ends_at_edge ? piece.length - 1 : kFar) {
#pragma unroll
    for (int stage = 0; stage < kStages; ++stage) {
      before_[stage] = filler.cells;
      middle_[stage] = filler;
    }
  }

  // How many slices can be fed from `index` on, with every stage in use and none at an edge of the grid.
  __device__ int plain_slices(int index) const {
    if (stages_ < kStages || index <= first_edge_ + kStages) return 0;
    return last_edge_ + 1 - index;
  }

  // A caller that still has the last slice but one can pass it before each feed(), which saves its registers.
  __device__ __forceinline__ void remind(const Slice& before) { before_[0] = before; }

  // Takes slice `index` of the piece, and returns slice `index - stages`, that many steps later.
  // step(stage, before, middle, after) is one step. kPlain leaves out every test, and is only for
  // plain_slices().
  template <bool kPlain, class Edges, class Step>
  __device__ __forceinline__ Slices<Slice> feed(int index, Slices<Slice> after, const Edges& edges,
                                                Step step) {
    // The tests select and never branch: branches make the compiler keep many copies of the slices.
#pragma unroll
    for (int stage = 0; stage < kStages; ++stage) {
      const Slices<Slice> middle = middle_[stage];
      const bool used = kPlain || stage < stages_;
      const auto mend = [&](Slice& neighbour, int edge) {
        const bool outside = !kPlain && used && index - stage - 1 == edge;
        neighbour.merge(middle.cells,
                        [&](auto cell, auto inner) { return outside ? beyond(edges, inner) : cell; });
      };
      mend(before_[stage], first_edge_);
      mend(after.cells, last_edge_);
      const Slice stepped = step(stage, before_[stage], middle, after.cells);
      before_[stage] = middle.cells;
      middle_[stage] = after;
      after.cells.merge(stepped, [&](auto cell, auto next) { return used ? next : cell; });
      after.source = middle.source;
    }
    return after;
  }

 private:
  static constexpr int kFar = 1 << 30;

  int stages_;
  int first_edge_;
  int last_edge_;
  Slice before_[kStages];
  Slices<Slice> middle_[kStages];
};

}  // namespace breakeven::gpu::tuned_heat
