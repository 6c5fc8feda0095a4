// Every plan must meet its kernel's preconditions on its device. No GPU is needed.
#include "kernels/heat/tuned/plan.hpp"

#include <gtest/gtest.h>

#include <limits>
#include <set>

#include "tests/heat/devices.hpp"
#include "tests/support/shapes.hpp"

namespace breakeven::gpu::tuned_heat {
namespace {

// The pieces own every cell once, and each has a halo for a whole pass wherever it has no edge.
testing::AssertionResult covers(const Axis& axis, std::int64_t cells, int reach, bool periodic) {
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
        (!at_start && piece.own.begin < reach) || (!at_end && piece.length - piece.own.end < reach)) {
      return testing::AssertionFailure()
             << "piece " << index << " of " << axis.pieces << " on an axis of " << cells;
    }
    next = piece.origin + piece.own.end;
  }
  return next == cells ? testing::AssertionSuccess() : testing::AssertionFailure() << "it ends at " << next;
}

void expect_sound(const Device& device, const Problem& problem, const Plan& plan) {
  ASSERT_GE(plan.pass_steps, 1);
  // Sweeps and bricks have no halo, and go round a periodic axis by themselves.
  const bool halo =
      !std::set{Kernel::kSweeps, Kernel::kThinSweeps, Kernel::kTallSweeps, Kernel::kBricks}.contains(
          plan.kernel);
  const int reach = halo ? plan.pass_steps * problem.rule.radius : 0;
  ASSERT_TRUE(covers(plan.x, problem.columns, reach, halo && problem.periodic[0]));
  ASSERT_TRUE(covers(plan.y, problem.rows, reach, halo && problem.periodic[1]));
  ASSERT_TRUE(covers(plan.z, problem.planes, reach, halo && problem.periodic[2]));
  ASSERT_LE(plan.blocks(), std::numeric_limits<int>::max());
  ASSERT_TRUE(plan.threads > 0 && plan.threads <= 1024 && plan.threads % 32 == 0);
  ASSERT_LE(plan.shared_bytes, device.shared_bytes_per_block);
  ASSERT_LE(plan.mail_letters, most_mail_letters(device, problem));
  if (problem.watched) {
    ASSERT_LE(plan.pass_steps, 32);
    ASSERT_GE(plan.launch_passes, 1);
    return;
  }
  ASSERT_TRUE((plan.launch_passes == 1 && plan.mail_letters == 0) ||
              (device.cooperative_launch && plan.blocks() <= device.sms));
  ASSERT_LE(plan.launch_passes * plan.pass_steps, device.watchdog ? 4096 : std::numeric_limits<int>::max());
}

TEST(GridPlans, EveryCandidateIsSound) {
  Device uncooperative = test::hopper();
  uncooperative.cooperative_launch = false;
  const std::array devices{test::hopper(), test::small_turing(), uncooperative};
  std::mt19937_64 random(1);
  const auto one_of = [&](std::initializer_list<int> values) {
    return values.begin()[random() % values.size()];
  };
  for (int i = 0; i < 600 && !HasFailure(); ++i) {
    const int rank = 2 + i % 2;
    const test::Shape shape = test::random_shape(random, rank, i % 5 == 0 ? 1e10 : 5000, 1ULL << 34);
    const RuleSize rule{rank, one_of({1, 1, 2, 3, 4}), one_of({4, 4, 8, 8, 12, 16, 24, 32}),
                        one_of({0, 0, 1, 4, 8, 100})};
    const Problem problem{.rule = rule,
                          .planes = static_cast<std::int64_t>(rank == 3 ? shape[0] : 1),
                          .rows = static_cast<std::int64_t>(shape[rank - 2]),
                          .columns = static_cast<std::int64_t>(shape[rank - 1]),
                          .steps = 1 + random() % 1000,
                          .periodic = {random() % 2 == 0, random() % 2 == 0, rank == 3 && random() % 2 == 0},
                          .aligned = shape.back() % rule.grain() == 0,
                          .watched = random() % 4 == 0};
    const Device& device = devices[i % devices.size()];
    SCOPED_TRACE(device.name + ", " + testing::PrintToString(shape));
    const std::vector<Plan> plans = candidate_plans(device, problem);
    const std::int64_t slices = rank == 3 ? problem.planes : problem.rows;
    const bool vast = std::max(slices, problem.cells() / slices) > 1 << 30;
    ASSERT_TRUE(!plans.empty() || (vast && (problem.watched || !rule.light())));
    for (const Plan& plan : plans) ASSERT_NO_FATAL_FAILURE(expect_sound(device, problem, plan));
  }
}

Problem cube(RuleSize rule, std::int64_t side, std::uint64_t steps = 1000) {
  return {rule, rule.rank == 3 ? side : 1, side, side, steps};
}

TEST(GridPlans, EachKernelServesTheGridsThatItIsFor) {
  const auto plan = [](int rank, std::int64_t side, std::uint64_t steps = 1000) {
    return best_plan(test::hopper(), cube({rank}, side, steps));
  };
  EXPECT_EQ(plan(2, 16).blocks(), 1);
  EXPECT_EQ(plan(2, 256).kernel, Kernel::kSmallTiles);
  EXPECT_EQ(plan(2, 1024).kernel, Kernel::kLargeTiles);
  EXPECT_GT(plan(2, 1024).launch_passes, 1);
  EXPECT_EQ(plan(2, 8192).kernel, Kernel::kStrips);
  EXPECT_EQ(plan(3, 16).kernel, Kernel::kBoxes);
  EXPECT_EQ(plan(3, 128).kernel, Kernel::kBricks);
  EXPECT_EQ(plan(3, 128, 1).kernel, Kernel::kSweeps);
  EXPECT_EQ(plan(3, 512).kernel, Kernel::kColumns);
}

TEST(GridPlans, OnlyLongUnalignedRowsGetTallStacks) {
  const auto kernel = [](std::int64_t columns) {
    const Problem problem{
        .rule = {2}, .rows = 30'000'000 / columns, .columns = columns, .steps = 1, .aligned = false};
    return best_plan(test::hopper(), problem).kernel;
  };
  for (const int columns : {1, 3, 11}) EXPECT_EQ(kernel(columns), Kernel::kSweeps) << columns;
  EXPECT_EQ(kernel(1001), Kernel::kTallSweeps);
}

TEST(GridPlans, NoShortStripOfDoublesWaitsForAnother) {
  for (std::int64_t side = 3000; side < 9000; side += 250) {
    const Plan plan = best_plan(test::hopper(), cube({.cell_bytes = 8}, side));
    ASSERT_EQ(plan.kernel, Kernel::kStrips);
    const std::int64_t slots = 2L * test::hopper().sms;
    const std::int64_t waves = (plan.blocks() - plan.x.pieces + slots - 1) / slots;
    EXPECT_LE(plan.blocks(), waves * slots) << side;
  }
}

TEST(GridPlans, ARuleGoesToAKernelThatCanHoldIt) {
  const auto kernel_with = [](Problem problem, Kernel kernel, Build build) {
    problem.builds.at(static_cast<int>(kernel)) = build;
    return best_plan(test::hopper(), problem).kernel;
  };
  EXPECT_EQ(kernel_with(cube({3}, 512), Kernel::kColumns, {.fit = false}), Kernel::kCornerColumns);
  EXPECT_EQ(kernel_with(cube({3, 2}, 512), Kernel::kColumns, {}), Kernel::kColumns);
  EXPECT_EQ(kernel_with(cube({3, 2}, 512), Kernel::kColumns, {.fit = false}), Kernel::kSweeps);
  EXPECT_EQ(kernel_with(cube({3, 2}, 512), Kernel::kColumns, {.spilled_bytes = 2000}), Kernel::kSweeps);
  EXPECT_EQ(kernel_with(cube({.rank = 3, .radius = 4, .cell_bytes = 8, .source_bytes = 4, .pair = true}, 512),
                        Kernel::kColumns, {}),
            Kernel::kColumns);
  EXPECT_EQ(kernel_with(cube({2, 4, 32}, 4096), Kernel::kSweeps, {}), Kernel::kSweeps);
}

}  // namespace
}  // namespace breakeven::gpu::tuned_heat
