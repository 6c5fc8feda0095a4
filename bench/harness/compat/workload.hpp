// The interface of release 1.0, translated into the current description.
#pragma once

#include <breakeven/benchmark.hpp>
#include <breakeven/harness.hpp>

namespace breakeven::harness {

// Throws UsageError, which names the field at fault.
Benchmark translate(const Workload& workload);

}  // namespace breakeven::harness
