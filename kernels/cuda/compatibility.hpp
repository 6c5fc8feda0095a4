// Whether this build can run on a driver and a GPU. It is decided before any launch, so that an unsuitable
// machine gets the CPU rows and one reason, and not an error from every kernel.
#pragma once

#include <string>

namespace breakeven::gpu {

// Versions are numbered as CUDA does it: 12040 is 12.4.
struct Software {
  int driver = 0;  // the newest CUDA that it supports; 0 if there is none
  int toolkit = 0;
  std::string architectures;  // CMAKE_CUDA_ARCHITECTURES, separated by spaces
};

// "12.4" for 12040.
std::string dotted(int version);

// Each is empty where nothing is wrong. `capability` is 90 for sm_90.
std::string why_driver_is_unusable(const Software& software);
std::string why_gpu_is_unusable(int capability, const Software& software);

}  // namespace breakeven::gpu
