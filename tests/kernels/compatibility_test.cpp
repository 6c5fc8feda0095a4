// Which builds run on which drivers and GPUs. None of this needs a GPU.
#include "kernels/cuda/compatibility.hpp"

#include <gtest/gtest.h>

namespace breakeven::test {
namespace {

std::string why_not(int capability, const std::string& architectures, int driver = 12080) {
  return gpu::why_gpu_is_unusable(capability, {driver, 12080, architectures});
}

TEST(Compatibility, ADriverServesItsMajorVersionAndOlderOnes) {
  EXPECT_EQ(gpu::why_driver_is_unusable({12000, 12080}), "");
  EXPECT_EQ(gpu::why_driver_is_unusable({13000, 12040}), "");
  EXPECT_EQ(gpu::why_driver_is_unusable({0, 13000}), "no NVIDIA driver is installed");
  EXPECT_EQ(gpu::why_driver_is_unusable({12090, 13000}),
            "the NVIDIA driver is for CUDA 12.9, and this build uses CUDA 13.0: update the driver, or build "
            "with an older toolkit");
}

TEST(Compatibility, MachineCodeServesLaterGpusOfItsFamily) {
  for (const int capability : {86, 89, 90}) EXPECT_EQ(why_not(capability, "86-real 90-real"), "");
  for (const int capability : {75, 80, 100}) EXPECT_NE(why_not(capability, "86-real 90-real"), "");
  EXPECT_EQ(why_not(120, "90-real"),
            "the GPU has compute capability 12.0, and this build is for 90-real: build with "
            "-DCMAKE_CUDA_ARCHITECTURES=120");
}

TEST(Compatibility, PtxServesEveryLaterGpuIfTheDriverCanReadIt) {
  for (const int capability : {75, 89, 90, 121}) EXPECT_EQ(why_not(capability, "75-virtual 90"), "");
  EXPECT_EQ(why_not(90, "75-virtual 90", 12020), "");
  EXPECT_TRUE(why_not(75, "75-virtual 90", 12020).ends_with("or build with -DCMAKE_CUDA_ARCHITECTURES=75"));
}

TEST(Compatibility, SuffixesNarrowAnArchitecture) {
  EXPECT_EQ(why_not(100, "100a"), "");
  EXPECT_NE(why_not(103, "100a"), "");
  EXPECT_EQ(why_not(103, "100f"), "");
  EXPECT_NE(why_not(120, "100f"), "");
}

TEST(Compatibility, NothingServesAGpuBeforeTuring) {
  EXPECT_EQ(why_not(75, "native"), "");
  EXPECT_EQ(why_not(70, "native"), "the GPU has compute capability 7.0, and breakeven needs 7.5 or later");
}

}  // namespace
}  // namespace breakeven::test
