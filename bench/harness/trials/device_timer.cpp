#include "bench/harness/trials/device_timer.hpp"

#include <atomic>

#include "kernels/cuda/instruments.hpp"

namespace breakeven::harness {

DeviceTimer::DeviceTimer()
    : memory_(Memory::kLocked, sizeof(Mailbox)),
      on_host_(new (memory_.bytes().data()) Mailbox{}),
      on_device_(static_cast<Mailbox*>(gpu::device_address(on_host_))) {}

Sample DeviceTimer::time(Stream stream, const std::function<void()>& queue_work, bool gated) {
  const std::atomic_ref gate(on_host_->gate);
  const std::uint32_t key = gate.load() + 1;
  if (gated) gpu::hold_until(&on_device_->gate, key, stream);
  const Stopwatch stopwatch;
  start_.record(stream);
  queue_work();
  stop_.record(stream);
  gate.store(key);
  stop_.wait();
  const double wall_ns = stopwatch.ns();
  gpu::measure_clock(&on_device_->clock_hz, stream);
  gpu::synchronize(stream);
  return {stop_.ns_since(start_), wall_ns, on_host_->clock_hz};
}

Counters time_plain_call(Trial& trial) {
  const Stopwatch stopwatch;
  trial.call();
  return {{"call_ns", stopwatch.ns()}};
}

}  // namespace breakeven::harness
