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

}  // namespace
}  // namespace breakeven::test
