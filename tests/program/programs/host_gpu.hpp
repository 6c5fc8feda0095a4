#pragma once

namespace breakeven::gpu {

// From now on the stand-in behaves as a GPU does after a kernel fault.
void fault_host_gpu();

// The next wait for the whole GPU takes a millisecond.
void work_on_another_stream();

}  // namespace breakeven::gpu
