// One measurement of a row: check a call, warm up, sample until the budget is spent, and check more calls.
#pragma once

#include "bench/harness/measure/sampler.hpp"

namespace breakeven::harness {

struct Sampling {
  Budget budget;
  // Smaller calls have loaded the code and predict a long call, so the first one need not be thrown away.
  bool expects_long_call = false;
  bool has_result = true;
  bool chooses_threads = false;  // the execution's threads are the most that it may have
  bool on_cpu = false;           // so it must not use the GPU
  bool gpu_busy = false;         // another process is using it
  double affordable_ns = 1e10;   // for a call on one thread
};

struct Timing {
  double ns = 0;
  std::size_t samples = 0;
  std::optional<double> noise;
  std::optional<double> clock_hz;
  bool clock_dropped = false;
  Metrics metrics;  // call_ns, the medians of the breakdown, and what is known of the threads and the checks
};

constexpr double kLongCallNs = 1e9;

// Leaves a verified result in the sampler's current execution, or throws.
Timing sample_and_check(Sampler& sampler, const Sampling& how);

}  // namespace breakeven::harness
