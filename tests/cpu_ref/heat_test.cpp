#include "cpu_ref/heat.hpp"

#include "cpu_ref/heat_tiling.hpp"
#include "tests/cpu_ref/support.hpp"
#include "tests/support/shapes.hpp"

namespace breakeven::test {
namespace {

// One grid, at odd alignments, and the plain loop's result for it.
template <class T>
class Trial {
 public:
  Trial(const Shape& shape, std::uint64_t steps)
      : shape_(shape),
        steps_(steps),
        values_(random_values<T>(cells_of(shape), steps)),
        in_(values_, values_.size() % 3),
        expected_(result(cpu::heat_scalar<T>)) {}

  template <class Heat, class... More>
  void expect_exact(Heat heat, More... more) const {
    EXPECT_TRUE(same(result(heat, more...), expected_))
        << testing::PrintToString(std::tuple(shape_, steps_, more...));
    EXPECT_TRUE(same(in_.values(), values_)) << "the input changed";
  }

  void expect_all_exact() const {
    expect_exact(cpu::heat_simd<T>);
    for (const int threads : kThreadCounts) {
      expect_exact(cpu::heat_tuned<T>, threads);
      // A barrier a step is slow on a busy machine, and a few steps show all that it does.
      if (steps_ <= 3) expect_exact(cpu::heat_omp<T>, threads);
    }
  }

 private:
  template <class Heat, class... More>
  std::vector<T> result(Heat heat, More... more) const {
    const std::size_t n = values_.size();
    const Guarded<T> spare(n, n % 2);
    return output_of<T>(n, n % 5,
                        [&](auto out) { heat({in_.span(), out, spare.span(), steps_}, shape_, more...); });
  }

  Shape shape_;
  std::uint64_t steps_;
  std::vector<T> values_;
  Guarded<T> in_;
  std::vector<T> expected_;
};

template <class T>
class CpuHeat : public testing::Test {};
using CellTypes = testing::Types<std::uint32_t, float, double>;
TYPED_TEST_SUITE(CpuHeat, CellTypes);

TYPED_TEST(CpuHeat, ShortSides) {
  for (const Shape& shape : shapes_of_sides({1, 2, 5})) {
    for (const std::uint64_t steps : {0, 1, 2}) Trial<TypeParam>(shape, steps).expect_all_exact();
  }
}

TYPED_TEST(CpuHeat, EveryLengthOfARowOfAFewVectors) {
  for (std::uint64_t columns = 1; columns <= 70; ++columns) {
    for (const Shape& shape : {Shape{4, columns}, Shape{4, 3, columns}}) {
      const Trial<TypeParam> trial(shape, 5);
      trial.expect_exact(cpu::heat_simd<TypeParam>);
      trial.expect_exact(cpu::heat_tiled<TypeParam>, cpu::Tiling{.depth = 5}, 1);
    }
  }
}

TYPED_TEST(CpuHeat, RandomShapesAndSteps) {
  std::mt19937_64 random(sizeof(TypeParam));
  for (int i = 0; i < 24; ++i) {
    const Shape shape = random_shape(random, 2 + i % 2, 5000, 300'000);
    Trial<TypeParam>(shape, random() % (i % 3 == 0 ? 4 : 40)).expect_all_exact();
  }
}

TYPED_TEST(CpuHeat, RandomTilings) {
  std::mt19937_64 random(sizeof(TypeParam));
  const auto up_to = [&](std::size_t most) { return 1 + random() % most; };
  for (int i = 0; i < 200; ++i) {
    const Shape shape = random_shape(random, 2 + i % 2, 300, 20'000);
    const cpu::Tiling tiling{up_to(i % 3 == 0 ? 33 : 6), up_to(4), up_to(3), up_to(4)};
    Trial<TypeParam>(shape, up_to(40)).expect_exact(cpu::heat_tiled<TypeParam>, tiling, i % 20 < 2 ? 3 : 1);
  }
}

TEST(CpuHeatValues, GridsThatAreWrittenPastTheCache) {
  for (const Shape& shape : {Shape{2049, 2051}, Shape{65, 256, 256}}) {
    ASSERT_GT(2 * cells_of(shape) * sizeof(double), kStreamedBytes);
    const Trial<double> trial(shape, 3);
    trial.expect_exact(cpu::heat_omp<double>, 2);
    trial.expect_exact(cpu::heat_tuned<double>, 2);
  }
}

TEST(CpuHeatValues, RepeatsTheEdgeCells) {
  const std::vector<std::uint32_t> in{1, 10, 100, 1000};
  std::vector<std::uint32_t> out(4);
  std::vector<std::uint32_t> spare(4);
  cpu::heat_scalar<std::uint32_t>({in, out, spare, 1}, Shape{2, 2});
  EXPECT_TRUE(same(out, {113, 1031, 1301, 3110}));
  cpu::heat_scalar<std::uint32_t>({in, out, spare, 1}, Shape{2, 1, 2});
  EXPECT_TRUE(same(out, {115, 1051, 1501, 5110}));
}

TEST(CpuHeatTiling, LargeGridsAreTiledInTimeWithWorkForEveryThread) {
  for (const Shape& shape :
       {Shape{8192, 8192}, Shape{512, 512, 512}, Shape{10, 10'000'000}, Shape{4, 5000, 5000}}) {
    const cpu::Tiling tiling = cpu::best_tiling(cpu::Grid(shape), sizeof(float), 100, 16);
    EXPECT_GE(tiling.depth, 3) << testing::PrintToString(shape);
    EXPECT_GE(tiling.tiles(), 16) << testing::PrintToString(shape);
  }
}

}  // namespace
}  // namespace breakeven::test
