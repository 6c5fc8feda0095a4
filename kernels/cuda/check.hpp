// CUDA's status codes as exceptions. Only files that call the CUDA runtime include this.
#pragma once

#include <cuda_runtime_api.h>
#include <breakeven/gpu.hpp>

#include <string>

namespace breakeven::gpu {

// `doing` finishes the phrase "while ...".
inline void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or the next launch would be blamed for it
  const std::string message = std::string(cudaGetErrorString(status)) + " while " + doing;
  if (status == cudaErrorMemoryAllocation) throw Unavailable(message);
  throw GpuError(message);
}

inline void check_launch() {
  const cudaError_t status = cudaGetLastError();
  if (status == cudaErrorInvalidConfiguration || status == cudaErrorInvalidValue ||
      status == cudaErrorLaunchOutOfResources || status == cudaErrorCooperativeLaunchTooLarge) {
    throw LaunchError(std::string(cudaGetErrorString(status)) + " while launching a kernel");
  }
  check(status, "launching a kernel");
}

}  // namespace breakeven::gpu
