#pragma once

#include <sched.h>

#include <cstdint>
#include <functional>

#include "bench/harness/model/problem.hpp"

namespace breakeven::harness {

// Calls `work` with 0 to count - 1 on OpenMP threads, and rethrows the first exception.
void in_parallel(std::uint64_t count, int threads, const std::function<void(std::uint64_t)>& work);

// The same, over pieces of 0 to `length` that are worth a thread's while.
void in_parallel_pieces(std::uint64_t length, int threads, const std::function<void(Range)>& work);

// The CPUs that the process was given. Under OMP_PROC_BIND or OMP_PLACES, OpenMP binds the first thread to
// just one of them, and a thread that it starts inherits that.
cpu_set_t process_cpus();

// Idle OpenMP threads spin, and would compete with the thread that feeds the GPU.
void dismiss_idle_threads();

// Linux may start two of OpenMP's threads on one CPU, and leave them there for a whole row. Each then spins
// through its time slice, waiting for the other, and a call of 20 µs takes 8 ms. This moves them apart, binds
// none, and returns how many CPUs they have.
int spread_threads(int threads);

}  // namespace breakeven::harness
