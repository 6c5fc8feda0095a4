// The forms of the columns kernel that only some sizes of rule get.
#include "tests/heat/trials.cuh"

namespace breakeven::test {
namespace {

using gpu::tuned_heat::Kernel;
using gpu::tuned_heat::RuleSize;

using Columns = GpuTest;

TEST_F(Columns, ShareWholePlanesWhereNarrowPatchesHaveCorners) {
  static_assert(column_shape(RuleSize{.rank = 3, .cell_bytes = 8, .pair = true}, true).sheets);
  BySide<3, 2, Reach<3, 2, 1, true>> trials;
  EXPECT_TRUE(trials.expect_exact_on_random_grids(30).contains(Kernel::kCornerColumns));
}

TEST_F(Columns, TakeOneStepAPassWithPatchesThatAreShorterThanTheRadius) {
  constexpr RuleSize kWave{.rank = 3, .radius = 4, .cell_bytes = 8, .source_bytes = 4, .pair = true};
  static_assert(column_shape(kWave, false).stages == 1 && column_shape(kWave, false).tall == 2);
  BySide<3, 2, Sourced<Reach<3, 2, 4, false>, std::uint32_t>> trials;
  EXPECT_TRUE(trials.expect_exact_on_random_grids(30).contains(Kernel::kColumns));
}

// A rule may use a cell as an index, so it must never be given bits that no cell had.
struct Vigilant {
  static constexpr bool corners = true;  // NOLINT(readability-identifier-naming)
  static constexpr std::uint64_t kCell = 0x1234'5678'9abc'def0;
  int* alarm;

  __device__ std::uint64_t operator()(const auto& u) const {
    if (u(-1, -1, -1) != kCell || u(0, 1, 1) != kCell || u(1, -1, 1) != kCell) *alarm = 1;
    return kCell;
  }
};

TEST_F(Columns, NeverShowARuleWhatAnEarlierKernelLeftInSharedMemory) {
  using Scheme = gpu::tuned_heat::Scheme<std::uint64_t, Vigilant, PeriodicEdges, 3>;
  const gpu::Buffer<int> alarm = upload(std::vector{0});
  const gpu::Buffer<std::uint64_t> in = upload(std::vector(30UL * 70 * 70, Vigilant::kCell));
  const gpu::Buffer<std::uint64_t> out(in.size());
  const gpu::tuned_heat::Arrays<Scheme> arrays{in.span(), in.span(), out.span()};
  gpu::tuned_heat::Runner<Scheme> runner({30, 70, 70}, {{alarm.data()}, {}}, gpu::current_device());
  auto plans = candidate_plans(gpu::current_device(), runner.problem(arrays, 6));
  // The columns come last, and must run before the others leave good cells behind.
  std::ranges::reverse(plans);
  ASSERT_EQ(plans.front().kernel, Kernel::kCornerColumns);
  for (const auto& plan : plans) runner.run(plan, arrays, 6, nullptr);
  EXPECT_EQ(download(alarm.span())[0], 0);
}

}  // namespace
}  // namespace breakeven::test
