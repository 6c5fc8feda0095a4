// Times GPU work by events.
//
// An event recorded on an idle stream is stamped at once, so the time that the host then takes to launch
// would be counted. A gate, a kernel that waits for the host, holds the stream until all of the work is
// queued.
#pragma once

#include <functional>

#include "bench/harness/arrays.hpp"
#include "bench/harness/trial.hpp"
#include "kernels/cuda/stream.hpp"

namespace breakeven::harness {

class DeviceTimer {
 public:
  DeviceTimer();

  Sample time(Stream stream, const std::function<void()>& queue_work, bool gated);

 private:
  // In locked host memory, where both processors reach it.
  struct Mailbox {
    std::uint32_t gate;
    double clock_hz;
  };

  Block memory_;
  Mailbox* on_host_;
  Mailbox* on_device_;
  gpu::Event start_;
  gpu::Event stop_;
};

// The breakdown of a gated trial: what its caller waits, with neither gate nor events.
Counters time_plain_call(Trial& trial);

}  // namespace breakeven::harness
