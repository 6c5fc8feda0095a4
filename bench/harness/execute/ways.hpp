// The ways to run a variant on a case. Each is written once, for all workloads.
#pragma once

#include "bench/harness/execute/execution.hpp"

namespace breakeven::harness {

// With the data already where they are needed.
ExecutionPtr on_cpu(Dataset& data, const Configuration& configuration);
ExecutionPtr on_gpu(Dataset& data, const Configuration& configuration);

// From host memory to host memory. The first runs the variant `calls` times between its two transfers.
ExecutionPtr with_copies(Dataset& data, const Configuration& configuration, Memory host, std::uint64_t calls);
ExecutionPtr with_zero_copy(Dataset& data, const Configuration& configuration);
ExecutionPtr overlapped(Dataset& data, const Configuration& configuration);
ExecutionPtr staged(Dataset& data, const Configuration& configuration);

// on_cpu(), on_gpu() and with_copies() hand a variant that owns its arrays to these.
ExecutionPtr on_cpu_in_own_arrays(Dataset& data, const Configuration& configuration);
ExecutionPtr on_gpu_in_own_arrays(Dataset& data, const Configuration& configuration);
ExecutionPtr with_own_copies(Dataset& data, const Configuration& configuration, std::uint64_t calls);

// From file to file. An output that has no destination goes to a temporary file.
ExecutionPtr chunked(Dataset& data, const Configuration& configuration, const Destinations& destinations);

// In slices, on several GPUs or MPI ranks.
enum class Driving { kOneThread, kOpenMp, kThreads };
ExecutionPtr on_several_gpus(Dataset& data, const Configuration& configuration, Driving driving);
ExecutionPtr on_ranks(Dataset& data, const Configuration& configuration);

// One execution for each of several inputs, taken in turn.
ExecutionPtr in_rotation(std::vector<ExecutionPtr> executions);
// The same variant, set up only once for all of those inputs, unless its set-up looks at the arrays.
Configuration with_shared_set_up(const Configuration& configuration);

}  // namespace breakeven::harness
