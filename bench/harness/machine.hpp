// What a run has to work with.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/harness/options.hpp"
#include "bench/harness/team.hpp"
#include "kernels/cuda/device.hpp"
#include "kernels/cuda/stream.hpp"

namespace breakeven::harness {

struct Machine {
  const Team& team;
  int threads = 1;
  std::size_t cache_bytes = 0;
  std::optional<double> memory_limit;

  gpu::Driver driver;
  double driver_start_ns = 0;
  std::vector<int> devices;  // gpu_ rows use the first
  std::optional<gpu::Device> gpu;
  bool ranks_share_gpus = false;

  bool tries_streams = true;                             // not in a profile, where the trials would show
  mutable std::optional<gpu::OwnedStream> timed_stream;  // ask timed_stream()
};

inline std::string no_gpu_reason(const Machine& machine) {
  return "no usable GPU: " + machine.driver.why_none;
}

// Throws UsageError where the flags ask for a GPU that is not there.
Machine find_machine(const Options& options, const Team& team);

}  // namespace breakeven::harness
