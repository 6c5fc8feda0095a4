// The host's side of the tuned grid stencil: it owns the scratch memory, and turns a plan into launches.
//
// A cell depends on cells at most k places away k steps earlier. So a block that holds a halo of k cells
// around its own can take k steps alone, on the chip. The four kernels differ in what a block holds:
//
//   kernel       for                        a block holds
//   strips.cuh   large 2-D grids            a few rows of a strip for each step, in registers
//   columns.cuh  large 3-D grids            a few planes of a column for each step, in registers
//   tiles.cuh    smaller 2-D grids          a whole tile, in registers
//   boxes.cuh    tiny grids, and thin ones  a whole box, in shared memory
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

#include "kernels/cuda/memory.hpp"
#include "kernels/cuda/stream.hpp"
#include "kernels/heat/tuned/boxes.cuh"
#include "kernels/heat/tuned/columns.cuh"
#include "kernels/heat/tuned/plan.hpp"
#include "kernels/heat/tuned/strips.cuh"
#include "kernels/heat/tuned/tiles.cuh"

namespace breakeven::gpu::tuned_heat {

template <class T>
struct Arrays {
  std::span<const T> in;
  std::span<const T> source = in;  // a rule without one never reads it
  std::span<T> out;
};

// Queues every pass of a plan. They write `out` and `spare` in turn, such that the last one writes `out`.
// With `early_launch`, a pass may be placed on the chip before the one ahead of it has finished.
template <class T, class Rule, class Edges>
void launch_passes(void (*kernel)(Job<T>, Rule, Edges), const Plan& plan, const Arrays<T>& arrays, T* spare,
                   std::span<Flag> flags, std::uint64_t steps, const Rule& rule, const Edges& edges,
                   bool early_launch, Stream stream) {
  const auto aligned = [](const T* array) {
    return reinterpret_cast<std::uintptr_t>(array) % kBytesPerPacket == 0;
  };
  const auto target = [&](std::uint64_t passes_left) {
    return passes_left % 2 == 1 ? arrays.out.data() : spare;
  };
  const T* from = arrays.in.data();
  for (std::uint64_t passes = (steps - 1) / plan.pass_steps + 1; passes > 0;) {
    const std::uint64_t now = std::min<std::uint64_t>(passes, plan.launch_passes);
    const Job<T> job{.in = from,
                     .source = arrays.source.data(),
                     .out = target(passes),
                     .other = target(passes - 1),
                     .flags = flags.data(),
                     .flag_count = static_cast<unsigned>(flags.size()),
                     .x = plan.x,
                     .y = plan.y,
                     .z = plan.z,
                     .plane_cells = plan.x.cells * plan.y.cells,
                     .cells = plan.x.cells * plan.y.cells * plan.z.cells,
                     .steps = static_cast<int>(std::min(steps, now * plan.pass_steps)),
                     .pass_steps = plan.pass_steps,
                     .aligned = plan.x.cells % kPacketCells<T> == 0 && aligned(arrays.in.data()) &&
                                aligned(arrays.source.data()) && aligned(arrays.out.data())};
    cudaLaunchAttribute attribute{};
    if (now > 1) {
      attribute.id = cudaLaunchAttributeCooperative;
      attribute.val.cooperative = 1;
    } else if (early_launch && from != arrays.in.data()) {
      attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
      attribute.val.programmaticStreamSerializationAllowed = 1;
    }
    const cudaLaunchConfig_t config{.gridDim = dim3(static_cast<unsigned>(plan.blocks())),
                                    .blockDim = dim3(plan.threads),
                                    .dynamicSmemBytes = plan.shared_bytes,
                                    .stream = stream,
                                    .attrs = &attribute,
                                    .numAttrs = attribute.id == cudaLaunchAttributeIgnore ? 0U : 1U};
    check(cudaLaunchKernelEx(&config, kernel, job, rule, edges), "launching the stencil");
    passes -= now;
    steps -= job.steps;
    from = target(passes + 1);
  }
}

template <class T, class Rule, class Edges, int kRank>
class Runner {
 public:
  // Plans are made for `device`: the current one, or a lesser one that it stands in for.
  Runner(std::array<std::uint64_t, kRank> shape, Rule rule, Edges edges, Device device)
      : problem_(checked_problem(shape)),
        rule_(rule),
        device_(std::move(device)),
        spare_(problem_.cells()),
        flags_(device_.sms) {
    if constexpr (!kPeriodic) edges_ = edges;
    // This also loads each kernel now, which a first launch would otherwise have to wait for.
    const int bytes = static_cast<int>(current_device().shared_bytes_per_block);
    for (const Kernel kernel :
         {Kernel::kBoxes, Kernel::kSmallTiles, Kernel::kLargeTiles, Kernel::kStrips, Kernel::kColumns}) {
      check(cudaFuncSetAttribute(function_of(kernel), cudaFuncAttributeMaxDynamicSharedMemorySize, bytes),
            "preparing the stencil's kernels");
    }
    // Older code, even on a newer GPU, has nothing in wait_for_previous_pass().
    cudaFuncAttributes compiled{};
    check(cudaFuncGetAttributes(&compiled, function_of(Kernel::kBoxes)), "preparing the stencil's kernels");
    early_launch_ = compiled.ptxVersion >= 90;
    const OwnedStream stream;
    zero(flags_.span(), stream);
    synchronize(stream);
  }

  Problem problem(std::uint64_t steps) const {
    Problem problem = problem_;
    problem.steps = steps;
    return problem;
  }

  void run(const Arrays<T>& arrays, std::uint64_t steps, Stream stream) {
    // Planning takes longer than a launch, and callers tend to repeat themselves.
    if (steps != problem_.steps) {
      plan_ = best_plan(device_, problem(steps));
      problem_.steps = steps;
    }
    run(plan_, arrays, steps, stream);
  }

  // `plan` is one of candidate_plans().
  void run(const Plan& plan, const Arrays<T>& arrays, std::uint64_t steps, Stream stream) {
    check_arrays(arrays);
    if (steps == 0) return copy(arrays.in, arrays.out, stream);
    launch_passes(function_of(plan.kernel), plan, arrays, spare_.data(), flags_.span(), steps, rule_, edges_,
                  early_launch_, stream);
  }

 private:
  static constexpr bool kPeriodic = std::is_same_v<Edges, PeriodicEdges>;
  static constexpr int kGridCount = kGrids<T, Rule, kRank>;
  using BlockEdges = std::conditional_t<kPeriodic, CopiedEdges, Edges>;
  using Function = void (*)(Job<T>, Rule, BlockEdges);

  static Function function_of(Kernel kernel) {
    if constexpr (kRank == 2) {
      if (kernel == Kernel::kSmallTiles) return step_tiles<T, Rule, BlockEdges, SmallTile>;
      if (kernel == Kernel::kLargeTiles)
        return step_tiles<T, Rule, BlockEdges, LargeTile<sizeof(T), kGridCount>>;
      if (kernel == Kernel::kStrips) return step_strips<T, Rule, BlockEdges, Strip<sizeof(T), kGridCount>>;
    } else {
      if (kernel == Kernel::kColumns) return step_columns<T, Rule, BlockEdges, Column<sizeof(T), kGridCount>>;
    }
    return step_boxes<T, Rule, BlockEdges, kRank>;
  }

  static Problem checked_problem(std::array<std::uint64_t, kRank> shape) {
    std::uint64_t room = PTRDIFF_MAX / sizeof(T);
    std::string sides;
    for (const std::uint64_t side : shape) {
      room = side == 0 ? 0 : room / side;
      sides += (sides.empty() ? "" : " x ") + std::to_string(side);
    }
    if (room == 0) throw std::invalid_argument("a stencil cannot have " + sides + " cells");
    return {.rank = kRank,
            .planes = static_cast<std::int64_t>(kRank == 3 ? shape[0] : 1),
            .rows = static_cast<std::int64_t>(shape[kRank - 2]),
            .columns = static_cast<std::int64_t>(shape[kRank - 1]),
            .cell_bytes = sizeof(T),
            .grids = kGridCount,
            .periodic = kPeriodic};
  }

  void check_arrays(const Arrays<T>& arrays) const {
    const std::size_t n = spare_.size();
    for (const std::size_t size : {arrays.in.size(), arrays.source.size(), arrays.out.size()}) {
      if (size == n) continue;
      throw std::invalid_argument("a stencil of " + std::to_string(n) + " cells was given an array of " +
                                  std::to_string(size));
    }
    const std::less<const T*> before;
    for (const T* read : {arrays.in.data(), arrays.source.data()}) {
      if (before(read, arrays.out.data() + n) && before(arrays.out.data(), read + n)) {
        throw std::invalid_argument("a stencil's output must not overlap its input or its source");
      }
    }
  }

  Problem problem_;  // its steps are those of plan_
  Rule rule_;
  BlockEdges edges_;
  Device device_;
  Buffer<T> spare_;
  Buffer<Flag> flags_;
  bool early_launch_;
  Plan plan_;
};

}  // namespace breakeven::gpu::tuned_heat
