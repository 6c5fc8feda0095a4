// The code for sm_75, which has no asynchronous copies, with the plans of a small GPU of that age.
#include "tests/heat/devices.hpp"
#include "tests/heat/rules.cuh"

namespace breakeven::test {
namespace {

// A type of this file's own keeps its kernels apart from those that are compiled for other GPUs.
struct Portable : MixWithSource<std::uint32_t> {};

using PortableGridStencil = GpuTest;

TEST_F(PortableGridStencil, IsCompiledForTuring) {
  cudaFuncAttributes kernel{};
  gpu::check(
      cudaFuncGetAttributes(&kernel, gpu::tuned_heat::step_boxes<std::uint32_t, Portable, CopiedEdges, 2>),
      "asking about a kernel");
  EXPECT_EQ(kernel.ptxVersion, 75);
}

TEST_F(PortableGridStencil, TwoDimensions) {
  PlanTrials<2, std::uint32_t, Portable, CopiedEdges>(small_turing()).expect_exact_on_random_grids(15);
}

TEST_F(PortableGridStencil, ThreeDimensions) {
  PlanTrials<3, std::uint32_t, Portable, CopiedEdges>(small_turing()).expect_exact_on_random_grids(15);
}

}  // namespace
}  // namespace breakeven::test
