// How the tuned grid stencil divides its work. runner.cuh names the kernels. Nothing here needs a GPU.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/cuda/device.hpp"
#include "kernels/heat/tuned/axis.hpp"
#include "kernels/heat/tuned/shapes.hpp"

namespace breakeven::gpu::tuned_heat {

enum class Kernel {
  kSweeps,
  kThinSweeps,
  kTallSweeps,
  kBoxes,
  kBricks,
  kSmallTiles,
  kLargeTiles,
  kStrips,
  kCornerStrips,
  kColumns,
  kCornerColumns
};

constexpr int kKernels = 11;

// What the compiler made of a kernel with the rule in it.
struct Build {
  bool fit = true;        // it holds every cell that the rule reads
  int spilled_bytes = 0;  // of a thread, for which there were no registers
};

using Builds = std::array<Build, kKernels>;

struct Problem {
  RuleSize rule;
  std::int64_t planes = 1;
  std::int64_t rows = 1;
  std::int64_t columns = 1;
  std::uint64_t steps = 0;
  std::array<bool, 3> periodic{};  // along x, y and z
  bool aligned = true;             // every row of every grid starts on a packet
  bool watched = false;            // the run stops once it has converged, and `steps` is its limit
  Builds builds{};
  Shapes shapes = shapes_for(rule);

  std::int64_t cells() const { return planes * rows * columns; }
};

struct Plan {
  Kernel kernel = Kernel::kBoxes;
  Axis x, y, z;
  int threads = 0;
  std::size_t shared_bytes = 0;
  int pass_steps = 0;               // the most in one pass
  std::uint64_t launch_passes = 1;  // the most in one launch; with more than one, it is cooperative
  std::size_t mail_letters = 0;     // that bricks need
  double cycles = 0;  // a rough model of the time for all the steps, good for choosing between plans

  std::int64_t blocks() const { return x.pieces * y.pieces * z.pieces; }
};

// The plans worth considering. Each gives the right answer on this device.
std::vector<Plan> candidate_plans(const Device& device, const Problem& problem);

// The candidate with the fewest cycles. Throws Unavailable if there is none, which takes a vast, thin grid.
Plan best_plan(const Device& device, const Problem& problem);

// The most letters that any plan for this grid needs, whatever its steps.
std::size_t most_mail_letters(const Device& device, const Problem& problem);

}  // namespace breakeven::gpu::tuned_heat
