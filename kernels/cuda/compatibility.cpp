#include "kernels/cuda/compatibility.hpp"

#include <cstdlib>
#include <sstream>

namespace breakeven::gpu {
namespace {

constexpr int kOldestCapability = 75;

// What one entry of CMAKE_CUDA_ARCHITECTURES, such as "90" or "80-real", offers a GPU.
struct Code {
  bool machine_code;
  bool ptx;  // which the driver must compile first
};

Code code_for(int capability, const std::string& entry) {
  char* suffix = nullptr;
  const long target = std::strtol(entry.c_str(), &suffix, 10);
  if (target == 0) return {.machine_code = true};  // "native" and "all" do not say, so CUDA gets to try
  const bool same_family = capability / 10 == target / 10;
  const bool fits =
      *suffix == 'a' ? capability == target : capability >= target && (*suffix != 'f' || same_family);
  return {.machine_code = fits && same_family && !entry.ends_with("-virtual"),
          .ptx = fits && !entry.ends_with("-real")};
}

std::string versions(const Software& software) {
  return "the NVIDIA driver is for CUDA " + dotted(software.driver) + ", and this build uses CUDA " +
         dotted(software.toolkit);
}

}  // namespace

std::string dotted(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

std::string why_driver_is_unusable(const Software& software) {
  if (software.driver == 0) return "no NVIDIA driver is installed";
  if (software.driver / 1000 >= software.toolkit / 1000) return "";
  return versions(software) + ": update the driver, or build with an older toolkit";
}

std::string why_gpu_is_unusable(int capability, const Software& software) {
  const std::string gpu = "the GPU has compute capability " + std::to_string(capability / 10) + "." +
                          std::to_string(capability % 10);
  if (capability < kOldestCapability) return gpu + ", and breakeven needs 7.5 or later";

  bool has_ptx = false;
  std::istringstream entries(software.architectures);
  for (std::string entry; entries >> entry;) {
    const Code code = code_for(capability, entry);
    if (code.machine_code) return "";
    has_ptx = has_ptx || code.ptx;
  }
  const std::string rebuild = "build with -DCMAKE_CUDA_ARCHITECTURES=" + std::to_string(capability);
  if (!has_ptx) return gpu + ", and this build is for " + software.architectures + ": " + rebuild;
  if (software.driver >= software.toolkit) return "";
  return versions(software) + ", whose PTX it cannot compile: update the driver, or " + rebuild;
}

}  // namespace breakeven::gpu
