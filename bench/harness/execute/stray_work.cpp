#include "bench/harness/execute/stray_work.hpp"

#include <utility>

#include "bench/harness/model/statistics.hpp"
#include "kernels/cuda/instruments.hpp"

namespace breakeven::harness {
namespace {

constexpr int kStraysInARow = 6;  // the host's own hiccups do not come that regularly
constexpr double kLeastStrayNs = 2000;
constexpr double kLeastStrayShare = 0.02;
constexpr std::size_t kGlimpseBytes = 4096;
constexpr double kTimeToShowNs = 1e5;
constexpr std::size_t kProbes = 5;
constexpr double kLongestProbingNs = 1e8;

// Processes take turns on a GPU, and no work of ours can show before our turn has come.
void wait_for_our_turn(Stream stream) {
  gpu::launch_nothing(stream);
  gpu::synchronize(stream);
}

}  // namespace

bool is_stray(double stray_ns, double timed_ns) {
  return stray_ns > std::max(kLeastStrayNs, kLeastStrayShare * timed_ns);
}

// No output may change meanwhile. A first call may wait for its memory or its code, so there are two tries.
StrayDetector::BehindGate StrayDetector::behind_gate(bool gpu_busy) {
  for (int attempt = 0; attempt < 2; ++attempt) {
    get_ready_();
    placement_.poison(std::byte{0xA5});
    const gpu::OwnedStream aside(gpu::OwnedStream::kUnordered);
    const std::vector<std::byte> before = glimpse_outputs(aside);
    bool changed = false;
    const bool held = timer_.while_held(
        stream(),
        [&] {
          placement_.run();
          if (gpu_busy && !is_hidden()) wait_for_our_turn(aside);
          for (const Stopwatch stopwatch; stopwatch.ns() < kTimeToShowNs;) continue;
          changed = glimpse_outputs(aside) != before;
        },
        is_hidden());
    if (held) return changed || (is_hidden() && leaves_stream_empty()) ? kStrays : kInOrder;
  }
  return kWaits;
}

// Each call is held against an empty kernel. A hiccup can also hide a long wait, so one such is let pass.
bool StrayDetector::outlasts() {
  bool in_doubt = false;
  for (int strays = 0; strays < kStraysInARow;) {
    time([&] { gpu::launch_nothing(stream()); }, /*gated=*/is_hidden());
    const double usual_ns = std::max(timer_.stray_ns(), 0.0);
    get_ready_();
    const double ns = time([&] { placement_.run(); }, /*gated=*/is_hidden());
    if (is_stray(timer_.stray_ns() - usual_ns, ns)) {
      ++strays;
    } else if (timer_.stray_ns() <= kLeastStrayNs || std::exchange(in_doubt, true)) {
      return false;
    }
  }
  return true;
}

double StrayDetector::time(const std::function<void()>& queue_work, bool gated) {
  return timer_.time(stream(), queue_work, gated, /*wide=*/is_hidden()).ns;
}

// Both ends of every output.
std::vector<std::byte> StrayDetector::glimpse_outputs(Stream aside) const {
  const Call& call = *placement_.call;
  std::vector<std::byte> ends;
  for (std::size_t index = 0; index < call.arrays.size(); ++index) {
    const Bytes all = call.arrays[index].bytes;
    const std::size_t size = std::min(all.size(), kGlimpseBytes);
    if (size == 0 || !is_written(call.description->arrays[index])) continue;
    for (const Bytes end : {all.first(size), all.last(size)}) {
      ends.resize(ends.size() + size);
      gpu::copy(end, Bytes(ends).last(size), aside);
      gpu::synchronize(aside);
    }
  }
  return ends;
}

// Work that is all elsewhere leaves less than one launch between the events.
bool StrayDetector::leaves_stream_empty() {
  std::vector<double> idle, launch, work;
  for (const Stopwatch stopwatch;
       work.empty() || (work.size() < kProbes && stopwatch.ns() < kLongestProbingNs);) {
    idle.push_back(time([] {}, /*gated=*/true));
    launch.push_back(time([&] { gpu::launch_nothing(stream()); }, /*gated=*/true));
    get_ready_();
    work.push_back(time([&] { placement_.run(); }, /*gated=*/true));
  }
  return quantile(work, 0.5) <= (quantile(idle, 0.5) + quantile(launch, 0.5)) / 2;
}

}  // namespace breakeven::harness
