// gpu_ and bound_ rows: the data is on the device before the clock starts, and stays there.
#include "bench/harness/trials/device_timer.hpp"
#include "bench/harness/trials/resident.hpp"
#include "bench/harness/trials/timed_stream.hpp"
#include "bench/harness/trials/trials.hpp"

namespace breakeven::harness {
namespace {

class GpuTrial : public CaseTrial {
 public:
  GpuTrial(CaseData& data, const Variant& variant)
      : CaseTrial(data),
        gated_(variant.gated && !variant.result_on_host),
        checked_(!variant.name.starts_with("bound_")),
        resident_(data, variant, timed_stream(data.machine())) {
    resident_.upload();
    runner().wait();
  }

  void call() override {
    runner().run();
    runner().wait();
  }

  Sample sample(int, bool may_gate) override {
    return timer_.time(runner().stream(), [&] { runner().run(); }, gated_ && may_gate);
  }
  bool has_own_clock() const override { return true; }

  Counters breakdown() override { return time_plain_call(*this); }
  bool has_breakdown() const override { return gated_; }
  Counters extra_counters() override { return runner().extra_counters(); }

  void poison() override { resident_.poison(); }

  Findings verify() override {
    runner().throw_if_failed();
    if (!checked_) return {};
    resident_.download();
    resident_.finish();
    return CaseTrial::verify();
  }

 private:
  const Runner& runner() const { return resident_.runner(); }

  bool gated_;
  bool checked_;
  Resident resident_;
  DeviceTimer timer_;
};

}  // namespace

TrialPtr make_gpu_trial(CaseData& data, const Variant& variant) {
  return std::make_unique<GpuTrial>(data, variant);
}

}  // namespace breakeven::harness
