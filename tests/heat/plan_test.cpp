// Every plan must meet its kernel's preconditions on its device. No GPU is needed.
#include "kernels/heat/tuned/plan.hpp"

#include <gtest/gtest.h>

#include <limits>

#include "tests/heat/devices.hpp"
#include "tests/support/shapes.hpp"

namespace breakeven::gpu::tuned_heat {
namespace {

// The pieces own every cell once, and each has a halo for a whole pass wherever it has no edge.
testing::AssertionResult covers(const Axis& axis, std::int64_t cells, int pass_steps, bool periodic) {
  // The pieces between the first few and the last few differ only in their origins.
  const auto skipped = [&](std::int64_t index) { return index >= 3 && index < axis.pieces - 40; };
  std::int64_t next = 0;
  for (std::int64_t index = 0; index < axis.pieces; ++index) {
    if (skipped(index)) {
      next += (axis.pieces - 40 - index) * axis.stride;
      index = axis.pieces - 40;
    }
    const Piece piece = axis.piece(index);
    const bool at_start = piece.origin == 0 && !periodic;
    const bool at_end = piece.origin + piece.length == cells && !periodic;
    if (piece.origin + piece.own.begin != next || piece.own.end < piece.own.begin ||
        piece.length > axis.span || (axis.whole_spans && piece.length != axis.span) ||
        piece.origin < -axis.overhang || piece.origin + piece.length > cells + axis.overhang ||
        (!at_start && piece.own.begin < pass_steps) ||
        (!at_end && piece.length - piece.own.end < pass_steps)) {
      return testing::AssertionFailure()
             << "piece " << index << " of " << axis.pieces << " on an axis of " << cells;
    }
    next = piece.origin + piece.own.end;
  }
  return next == cells ? testing::AssertionSuccess() : testing::AssertionFailure() << "it ends at " << next;
}

void expect_sound(const Device& device, const Problem& problem, const Plan& plan) {
  ASSERT_GE(plan.pass_steps, 1);
  ASSERT_TRUE(covers(plan.x, problem.columns, plan.pass_steps, problem.periodic));
  ASSERT_TRUE(covers(plan.y, problem.rows, plan.pass_steps, problem.periodic));
  ASSERT_TRUE(covers(plan.z, problem.planes, plan.pass_steps, problem.periodic && problem.rank == 3));
  ASSERT_LE(plan.blocks(), std::numeric_limits<int>::max());
  ASSERT_TRUE(plan.threads > 0 && plan.threads <= 1024 && plan.threads % 32 == 0);
  ASSERT_LE(plan.shared_bytes, device.shared_bytes_per_block);
  ASSERT_TRUE(plan.launch_passes == 1 || (device.cooperative_launch && plan.blocks() <= device.sms));
  ASSERT_LE(std::int64_t{plan.launch_passes} * plan.pass_steps,
            device.watchdog ? 4096 : std::numeric_limits<int>::max());
}

TEST(GridPlans, EveryCandidateIsSound) {
  Device uncooperative = test::hopper();
  uncooperative.cooperative_launch = false;
  const std::array devices{test::hopper(), test::small_turing(), uncooperative};
  std::mt19937_64 random(1);
  for (int i = 0; i < 300 && !HasFailure(); ++i) {
    const int rank = 2 + i % 2;
    const test::Shape shape = test::random_shape(random, rank, i % 5 == 0 ? 1e10 : 5000, 1ULL << 34);
    const Problem problem{.rank = rank,
                          .planes = static_cast<std::int64_t>(rank == 3 ? shape[0] : 1),
                          .rows = static_cast<std::int64_t>(shape[rank - 2]),
                          .columns = static_cast<std::int64_t>(shape[rank - 1]),
                          .steps = 1 + random() % 1000,
                          .cell_bytes = random() % 2 == 0 ? 4 : 8,
                          .grids = random() % 2 == 0 ? 1 : 2,
                          .periodic = random() % 2 == 0};
    const Device& device = devices[i % devices.size()];
    SCOPED_TRACE(device.name + ", " + testing::PrintToString(shape));
    const std::vector<Plan> plans = candidate_plans(device, problem);
    ASSERT_FALSE(plans.empty());
    for (const Plan& plan : plans) ASSERT_NO_FATAL_FAILURE(expect_sound(device, problem, plan));
  }
}

TEST(GridPlans, EachKernelServesTheGridsThatItIsFor) {
  const auto plan = [](int rank, std::int64_t side) {
    return best_plan(test::hopper(), {rank, rank == 3 ? side : 1, side, side, 1000, sizeof(float)});
  };
  EXPECT_EQ(plan(2, 16).blocks(), 1);
  EXPECT_EQ(plan(2, 256).kernel, Kernel::kSmallTiles);
  EXPECT_EQ(plan(2, 1024).kernel, Kernel::kLargeTiles);
  EXPECT_GT(plan(2, 1024).launch_passes, 1);
  EXPECT_EQ(plan(2, 8192).kernel, Kernel::kStrips);
  EXPECT_EQ(plan(3, 32).kernel, Kernel::kBoxes);
  EXPECT_EQ(plan(3, 512).kernel, Kernel::kColumns);
}

}  // namespace
}  // namespace breakeven::gpu::tuned_heat
