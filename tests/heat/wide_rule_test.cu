// Rules that reach further, read corners or have wide cells, with an edge for each side, and until they
// converge.
#include <cstdlib>

#include "tests/heat/trials.cuh"

namespace breakeven::test {
namespace {

using gpu::tuned_heat::Kernel;

using Box2D = Sourced<Reach<2, 1, 2, true>, std::uint8_t>;
using Box3D = Reach<3, 1, 1, true>;
using Star3D = Sourced<Reach<3, 1, 2, false>, std::uint16_t>;

const std::set kWithCorners{Kernel::kSweeps, Kernel::kThinSweeps, Kernel::kTallSweeps,
                            Kernel::kBoxes,  Kernel::kBricks,     Kernel::kCornerColumns};

using WideRule = GpuTest;

TEST_F(WideRule, BoxOfRadiusTwoWithASourceOfBytes) { BySide<2, 1, Box2D>().expect_exact_on_random_grids(30); }

TEST_F(WideRule, StarOfRadiusFourBetweenMirrors) {
  PlanTrials<2, Words<2>, Reach<2, 2, 4, false>, MirroredEdges> trials;
  trials.expect_exact_on_random_grids(20);
}

TEST_F(WideRule, CellsOfTwelveBytes) {
  BySide<2, 3, Reach<2, 3, 1, true>>().expect_exact_on_random_grids(20);
}

TEST_F(WideRule, CornersInThreeDimensions) {
  EXPECT_EQ((BySide<3, 1, Box3D>().expect_exact_on_random_grids(30)), kWithCorners);
}

TEST_F(WideRule, StarOfRadiusTwoInThreeDimensions) {
  EXPECT_TRUE((BySide<3, 1, Star3D>().expect_exact_on_random_grids(30).contains(Kernel::kColumns)));
}

TEST_F(WideRule, ARuleTooHeavyForRegisters) {
  EXPECT_EQ((BySide<3, 8, Reach<3, 8, 3, false>>().expect_exact_on_random_grids(15)),
            (std::set{Kernel::kSweeps, Kernel::kThinSweeps, Kernel::kBoxes, Kernel::kBricks}));
}

// This one is quick enough to run under compute-sanitizer.
TEST_F(WideRule, EveryKernelOnOneGrid) {
  for (int offset = 0; offset < 2; ++offset) {
    BySide<2, 1, Box2D>().expect_to_stop_exactly({70, 400}, 18, offset);
    BySide<3, 1, Box3D>().expect_to_stop_exactly({12, 26, 68}, 7, offset);
    BySide<3, 1, Star3D>().expect_exact({18, 26, 68}, 5, offset);
  }
}

// It does not say that it reads a corner, and reads that only for some cells.
struct SeldomCorner {
#pragma nv_exec_check_disable
  template <class Around>
  __host__ __device__ std::uint32_t operator()(const Around& u) const {
    return u.centre % 4 == 1 ? u(1, -1, 0) + 1 : u.east + 1;
  }
};

struct FarStar {
  static constexpr int radius = 2;  // NOLINT(readability-identifier-naming)

#pragma nv_exec_check_disable
  template <class Around>
  __host__ __device__ std::uint32_t operator()(const Around& u) const {
    return u(-2, 0) + 3 * u(0, 2) + 5 * u.north_west;
  }
};

TEST_F(WideRule, TheKernelsFindOutWhetherARuleReadsCorners) {
  PlanTrials<2, std::uint32_t, FarStar, CopiedEdges> star;
  EXPECT_TRUE(star.expect_exact_on_random_grids(20).contains(Kernel::kStrips));
  EXPECT_EQ((PlanTrials<3, std::uint32_t, SeldomCorner, CopiedEdges>().expect_exact_on_random_grids(10)),
            kWithCorners);
}

struct TooFar {
  __device__ float operator()(const auto& u) const { return u(0, 2); }
};

TEST_F(WideRule, AReadBeyondTheRadiusFailsWithItsCause) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // the failure leaves the process without a GPU
  const auto step = [] {
    const gpu::Buffer<float> cells = poisoned<float>(2);
    Stencil2D<float, TooFar>({1, 1})(cells.span().first(1), cells.span().last(1), 1);
    std::exit(cudaDeviceSynchronize() == cudaErrorAssert ? 1 : 0);
  };
  EXPECT_EXIT(step(), testing::ExitedWithCode(1), "reads no further than its radius");
}

using Converging = GpuTest;

TEST_F(Converging, StopsWhereAPlainLoopDoesInTwoDimensions) {
  BySide<2, 1, Box2D>().expect_to_stop_exactly_on_random_grids(30);
}

TEST_F(Converging, StopsWhereAPlainLoopDoesInThreeDimensions) {
  EXPECT_EQ((BySide<3, 1, Box3D>().expect_to_stop_exactly_on_random_grids(30)), kWithCorners);
}

// There each block of a launch takes the parts of several.
TEST_F(Converging, StopsWhereAPlainLoopDoesOnASmallGpu) {
  BySide<2, 1, Box2D>(small_turing()).expect_to_stop_exactly_on_random_grids(20);
  BySide<3, 1, Box3D>(small_turing()).expect_to_stop_exactly_on_random_grids(20);
}

using Cube = Stencil3D<Words<1>, Box3D, EdgesBySide<Words<1>>>;

TEST_F(Converging, CanBeReplayedFromAGraphAndNeedsNoLimit) {
  const Shape shape{9, 8, 7};
  const Until until{Lottery{1 << 25}, UINT64_MAX, 3};
  PlainGrid<3, Words<1>, CopiedEdges> plain(shape, std::vector(cells_of(shape), Words<1>{1}), {});
  const gpu::Buffer<Words<1>> in = upload(plain.cells());
  std::uint64_t steps = 0;
  for (bool settled = false; !settled || steps % until.every != 0; ++steps) {
    settled = plain.step(Box3D{}, std::span<const int>(), until.settled);
  }

  const gpu::Buffer<Words<1>> out(in.size());
  const gpu::Buffer<Convergence> report = poisoned<Convergence>(1);
  Cube cube({9, 8, 7});
  const gpu::OwnedStream stream;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  cube.converge(in.span(), out.span(), until, report.data(), stream);
  ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  ASSERT_EQ(cudaGraphInstantiate(&executable, graph), cudaSuccess);
  for (int replay = 0; replay < 2; ++replay) {
    ASSERT_EQ(cudaGraphLaunch(executable, stream), cudaSuccess);
    EXPECT_EQ(download(report.span())[0].steps, steps);
    EXPECT_EQ(download(out.span()).back().words[0], plain.cells().back().words[0]);
  }
  cudaGraphExecDestroy(executable);
  cudaGraphDestroy(graph);
}

TEST_F(Converging, TakesNoStepIfTheLimitIsZeroAndRefusesWhatCannotBeRight) {
  Cube cube({1, 1, 1});
  const gpu::Buffer<Words<1>> in = upload(std::vector{Words<1>{7}});
  const gpu::Buffer<Words<1>> out = poisoned<Words<1>>(1);
  const gpu::Buffer<Convergence> report = poisoned<Convergence>(1);
  cube.converge(in.span(), out.span(), Until{Lottery{}, 0}, report.data());
  EXPECT_EQ(download(out.span())[0].words[0], 7);
  EXPECT_EQ(download(report.span())[0].steps, 0);
  EXPECT_FALSE(download(report.span())[0].converged);

  Convergence on_host;
  EXPECT_EQ(refusal([&] { cube.converge(in.span(), out.span(), Until{Lottery{}, 9, 0}, report.data()); }),
            "a stencil cannot look for convergence every 0 steps");
  EXPECT_EQ(refusal([&] { cube.converge(in.span(), out.span(), Until{Lottery{}, 9}, &on_host); }),
            "a stencil's report must be in device, managed or page-locked memory");
  EXPECT_EQ(refusal([] { Cube({1, 1, 1}, {}, {.above = PeriodicEdges{}}); }),
            "the edges below and above must both be periodic, or neither");
}

}  // namespace
}  // namespace breakeven::test
