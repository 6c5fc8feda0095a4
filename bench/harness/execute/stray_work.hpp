// Finds work that a GPU variant puts on another stream than the one that is timed.
#pragma once

#include "bench/harness/execute/device_timer.hpp"

namespace breakeven::harness {

class StrayDetector {
 public:
  // The timer is the one that takes the samples, and `get_ready` comes before each call.
  StrayDetector(Placement& placement, DeviceTimer& timer, std::function<void()> get_ready)
      : placement_(placement), timer_(timer), get_ready_(std::move(get_ready)) {}

  enum BehindGate { kInOrder, kWaits, kStrays };
  // What a call does while the gate holds its stream. One that waits for the GPU makes the gate give up.
  BehindGate behind_gate(bool gpu_busy);
  // Whether other streams are still at work, call after call, when the timed one has finished.
  bool outlasts();

 private:
  Stream stream() const { return placement_.call->stream; }
  // A library's outputs cannot be watched, so the gate holds back every stream instead.
  bool is_hidden() const { return !placement_.keeps_to_call_stream; }
  double time(const std::function<void()>& queue_work, bool gated);
  std::vector<std::byte> glimpse_outputs(Stream aside) const;
  bool leaves_stream_empty();

  Placement& placement_;
  DeviceTimer& timer_;
  std::function<void()> get_ready_;
};

// Whether other streams went on for long enough to be doing part of the work.
bool is_stray(double stray_ns, double timed_ns);

}  // namespace breakeven::harness
