// The built-in rule, with the plans that this GPU is given, against the CPU's plain loop.
#include <random>

#include "cpu_ref/stencil.hpp"
#include "kernels/stencil/techniques.hpp"
#include "kernels/stencil/tuned/plan.hpp"
#include "tests/support/gpu.hpp"
#include "tests/support/values.hpp"

namespace breakeven {
namespace {

template <class T>
class TunedStencil : public test::GpuTest {
 protected:
  // One object takes each number of steps in turn. The arrays start `offset` cells past an aligned address,
  // and the cells around the output must stay as they were.
  static void expect_exact(std::uint64_t n, std::initializer_list<std::uint64_t> step_counts,
                           std::size_t offset = 1) {
    const std::vector<T> values = test::random_values<T>(n + offset + 1, n);
    const gpu::Buffer<T> in = test::upload(values);
    const gpu::TunedStencil<T> stencil = gpu::make_stencil_tuned<T>(n);
    const gpu::OwnedStream stream;
    for (const std::uint64_t steps : step_counts) {
      const gpu::Buffer<T> out = test::poisoned<T>(values.size());
      std::vector<T> expected = test::download(out.span());
      std::vector<T> spare(n);
      cpu::stencil_scalar<T>(
          {std::span(values).subspan(offset, n), std::span(expected).subspan(offset, n), spare, steps});
      stencil(in.span().subspan(offset, n), out.span().subspan(offset, n), steps, stream);
      EXPECT_TRUE(test::same(test::download(out.span()), expected)) << "n " << n << ", steps " << steps;
    }
    EXPECT_TRUE(test::same(test::download(in.span()), values)) << "the input changed, n " << n;
  }
};

using Types = testing::Types<std::uint32_t, float, double>;
TYPED_TEST_SUITE(TunedStencil, Types);

TYPED_TEST(TunedStencil, SmallCases) {
  for (const std::uint64_t n : {1, 2, 3, 32, 33, 257, 3001}) this->expect_exact(n, {0, 1, 2, 601});
}

TYPED_TEST(TunedStencil, PrimeSizesAndRepeatedCalls) {
  for (const std::uint64_t n : {5, 31, 97, 1009, 2003, 10'007}) {
    this->expect_exact(n, {3, 1001, 1001, 0, 64, 65, 2000});
  }
  this->expect_exact(100'003, {1001, 7});
}

TYPED_TEST(TunedStencil, RandomSizesStepsAndAlignments) {
  std::mt19937_64 random(sizeof(TypeParam) + std::is_integral_v<TypeParam>);
  for (int trial = 0; trial < 60; ++trial) {
    const std::uint64_t n = 1 + random() % (64 << trial % 12);
    const std::uint64_t steps = random() % (trial % 5 == 0 ? 20 : 700);
    this->expect_exact(n, {steps}, random() % 4);
  }
}

TYPED_TEST(TunedStencil, EitherSideOfEachChangeOfShape) {
  constexpr std::uint64_t kSteps = 300;
  const auto shape = [](std::uint64_t n) {
    const auto plan = gpu::tuned_stencil::best_plan(
        gpu::current_device(), {n, kSteps, sizeof(TypeParam), std::is_integral_v<TypeParam>});
    return std::tuple(plan.scheme, plan.run, plan.warps);
  };
  for (std::uint64_t n = 1; n < 150'000; n *= 2) {
    std::uint64_t below = n;
    std::uint64_t above = 2 * n;
    if (shape(below) == shape(above)) continue;
    while (above - below > 1) {
      const std::uint64_t middle = (below + above) / 2;
      (shape(middle) == shape(n) ? below : above) = middle;
    }
    this->expect_exact(below, {kSteps});
    this->expect_exact(above, {kSteps});
  }
}

TYPED_TEST(TunedStencil, LargeArrays) {
  this->expect_exact(1'000'003, {301});
  this->expect_exact((1 << 23) + 1, {21});
}

}  // namespace
}  // namespace breakeven
