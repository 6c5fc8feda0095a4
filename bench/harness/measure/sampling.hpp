// One measurement of a row: check a call, warm up, sample until the budget is spent, and check more calls.
#pragma once

#include "bench/harness/execute/execution.hpp"

namespace breakeven::harness {

struct Sampling {
  Budget budget;
  // Smaller calls have loaded the code and predict a long call, so the first one need not be thrown away.
  bool expects_long_call = false;
  int least_checks = 1;          // after the samples, however long they take; 0 where there is no result
  bool chooses_threads = false;  // the execution's threads are the most that it may have
  double affordable_ns = 1e10;   // for a call on one thread
  std::string profiler_range;
  std::function<void()> empty_caches;  // null for warm caches
};

struct Timing {
  double ns = 0;
  std::size_t samples = 0;
  std::optional<double> noise;
  std::optional<double> clock_hz;
  bool clock_dropped = false;
  Counters parts;  // call_ns, the medians of the execution's breakdown, and what is known of its threads
  Metrics checks;
};

constexpr double kLongCallNs = 1e9;

// Leaves a verified result in the execution, or throws.
Timing sample_and_check(Execution& execution, const Sampling& how, const Communicator& ranks);

}  // namespace breakeven::harness
