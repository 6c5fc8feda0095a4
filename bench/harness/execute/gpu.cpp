// gpu_ and bound_ rows: the data are on the device before the clock starts, and stay there.
#include "bench/harness/execute/placed.hpp"
#include "bench/harness/execute/stray_work.hpp"
#include "bench/harness/execute/timed_stream.hpp"
#include "bench/harness/model/errors.hpp"

namespace breakeven::harness {
namespace {

// Events time the work on one stream. Work elsewhere is a mistake in a variant that was given that stream. A
// library was given none, so the host times it instead, until the whole GPU is idle.
class OnGpu : public Placed {
 public:
  OnGpu(Dataset& data, const Configuration& configuration)
      : Placed(data, configuration, /*copied=*/false, timed_stream(data.machine())) {
    traits.own_clock = true;
    set_gated(configuration.variant->gated && !configuration.variant->returns_on_host);
  }

  void call() override {
    placement().run();
    gpu::synchronize_device();
  }

  Sample sample(bool may_gate) override {
    const bool gated = gated_ && may_gate;
    if (!gated && !placement().keeps_to_call_stream) return time_by_host();
    const Sample sample = timer_.time(stream(), [&] { placement().run(); }, gated);
    strayed_ = is_stray(timer_.stray_ns(), sample.ns);
    return sample;
  }

  // If the variant waits for the GPU, only a time from its first launch has all of its work.
  void probe(bool gpu_busy) override {
    if (!gated_) return;
    const StrayDetector::BehindGate seen = detector_.behind_gate(gpu_busy);
    if (!placement().keeps_to_call_stream)
      return set_gated(seen == StrayDetector::kInOrder && !detector_.outlasts());
    if (seen == StrayDetector::kStrays) throw StrayWork();
    set_gated(seen == StrayDetector::kInOrder);
    if (gated_) plain_call_.probe([&] { get_ready(); });
  }

  Counters breakdown() override { return {{"call_ns", plain_call_.time()}}; }

  Counters extra_counters() override {
    Counters counters = Placed::extra_counters();
    counters["gated"] = gated_ ? 1 : 0;
    return counters;
  }

  // A profile has no room for the calls that would make sure. Beside another process the waits prove nothing,
  // and the row is flagged in any case.
  void inspect() override {
    Placed::inspect();
    if (strayed_ && data().problem().guarded && detector_.outlasts() && !timer_.sees_another_process())
      throw StrayWork();
  }

  // inspect() may have made further calls.
  void save(const Destinations& destinations) override {
    verify();
    Placed::save(destinations);
  }

 private:
  void set_gated(bool gated) {
    gated_ = traits.has_breakdown = gated;
    traits.tick_ns = gated || placement().keeps_to_call_stream ? data().machine().timer_tick_ns : 0;
  }

  Sample time_by_host() {
    double ns = 0;
    const auto timed_call = [&] {
      gpu::synchronize_device();
      ns = Execution::sample(false).ns;
    };
    const double clock_hz = timer_.time(stream(), timed_call, /*gated=*/false).clock_hz;
    return {ns, ns, clock_hz};
  }

  bool gated_ = false;
  bool strayed_ = false;
  DeviceTimer timer_;
  StrayDetector detector_{placement(), timer_, [this] { get_ready(); }};
  PlainCall plain_call_{stream(), [this] { placement().run(); }};
};

class Bound final : public OnGpu {
 public:
  using OnGpu::OnGpu;
  void inspect() override { placement().inspect(); }
  Metrics verify() override { return {}; }
};

}  // namespace

Way on_gpu() { return {.kind = Kind::kGpu, .make = making<OnGpu>(), .plain = true, .uses_host = false}; }

Way bound_on_gpu() {
  return {.kind = Kind::kBound,
          .make = making<Bound>(),
          .labels = [](const Machine&) { return Metrics{{}, {"wrong on purpose"}}; },
          .has_result = false,
          .uses_host = false};
}

}  // namespace breakeven::harness
