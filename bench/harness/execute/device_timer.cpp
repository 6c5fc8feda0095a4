#include "bench/harness/execute/device_timer.hpp"

#include <atomic>

#include "bench/harness/model/statistics.hpp"
#include "kernels/cuda/instruments.hpp"

namespace breakeven::harness {
namespace {

constexpr double kWaitScatterNs = 700;  // by how much two waits for an idle GPU may differ
constexpr int kTickReadings = 400;
constexpr double kTickRangeNs = 4000;

// Waits for the whole GPU, and returns how much longer that took than it does with nothing to wait for.
double wait_for_other_streams() {
  const Stopwatch stopwatch;
  gpu::synchronize_device();
  const double busy_ns = stopwatch.ns();
  gpu::synchronize_device();
  const double longer_ns = busy_ns - (stopwatch.ns() - busy_ns);
  return longer_ns > kWaitScatterNs ? longer_ns : 0;
}

}  // namespace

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
  stray_ns_ = wait_for_other_streams();
  gpu::measure_clock(&on_device_->reading, stream);
  gpu::synchronize(stream);
  return {stop_.ns_since(start_), wall_ns, on_host_->reading};
}

bool DeviceTimer::while_held(Stream stream, const std::function<void()>& act) {
  const std::atomic_ref gate(on_host_->gate);
  const std::uint32_t key = gate.load() + 1;
  gpu::hold_until(&on_device_->gate, key, stream);
  act();
  const bool held = gate.exchange(key) != key;
  gpu::synchronize_device();
  return held;
}

double DeviceTimer::measure_tick(Stream stream) {
  std::vector<double> readings;
  for (int i = 0; i < kTickReadings; ++i) {
    start_.record(stream);
    for (const Stopwatch stopwatch; stopwatch.ns() < kTickRangeNs * i / kTickReadings;) continue;
    stop_.record(stream);
    stop_.wait();
    readings.push_back(stop_.ns_since(start_));
  }
  return tick_of(readings);
}

double DeviceTimer::measure_interruptions(Stream stream) {
  gpu::watch_for_pauses(&on_device_->reading, stream);
  gpu::synchronize(stream);
  return on_host_->reading;
}

double time_plain_call(Stream stream, const std::function<void()>& queue_work) {
  const Stopwatch stopwatch;
  queue_work();
  gpu::synchronize(stream);
  const double own_ns = stopwatch.ns();
  return own_ns + wait_for_other_streams();
}

}  // namespace breakeven::harness
